//! A program's statistics in the units that a person expects.
//!
//! The compiler's own figures mean what Mesa's do: `vgprs` and `sgprs` are allocation sizes, which
//! on RDNA makes every shader's SGPRs 128, and `max_waves` counts a wave64 as two there. The page
//! shows what the code uses instead.

use core_pipeline::Executable;
use core_pipeline::chips::gcn::Chip;
use core_pipeline::executable::{Occupancy, Stat, Stats};

pub fn shown(executable: &Executable) -> Stats {
    let mut stats = executable.stats.clone();
    let mut counted_as = 1;
    if let Some(chip) = Chip::of(executable.target) {
        swap_allocated_for_used(&mut stats, "vgprs", "allocated_vgprs");
        swap_allocated_for_used(&mut stats, "sgprs", "allocated_sgprs");
        if chip.gives_waves_all_sgprs {
            stats.figures.retain(|stat| stat.name != "allocated_sgprs");
        }
        counted_as = u32::from(executable.wave_size) / chip.lanes_per_counted_wave;

        // The compiler's notes speak of Mesa's figures, so the page has its own.
        stats.notes = stats.occupancy.iter().map(Occupancy::to_string).collect();
        if let Some(excess) = stats.get("vgprs_to_gain_a_wave") {
            let fewer = format!("With {excess} fewer VGPRs live at the peak");
            stats.notes.push(format!("{fewer}, another wave would fit."));
        }
    }
    if let Some(stat) = stats.figures.iter_mut().find(|stat| stat.name == "max_waves") {
        let about = "How many waves of this program fit on a SIMD at once.";
        *stat = Stat { name: "waves".into(), value: stat.value / counted_as, about: about.into() };
    }
    stats
}

/// The figure `used_NAME` takes the name and the place of `NAME`, which moves back under another
/// name.
fn swap_allocated_for_used(stats: &mut Stats, name: &'static str, allocated_name: &'static str) {
    let place = |name: &str| stats.figures.iter().position(|stat| stat.name == name);
    let Some(front) = place(name) else { return };
    let Some(back) = place(&format!("used_{name}")) else { return };
    stats.figures.swap(front, back);
    stats.figures[front].name = name.into();
    stats.figures[back].name = allocated_name.into();
}

#[cfg(test)]
mod tests {
    use core_pipeline::{Hardware, Target};

    use super::*;

    fn shown_for(target: Target, wave_size: u8) -> Stats {
        let mut stats = Stats::default();
        for (name, value) in [
            ("vgprs", 56),
            ("sgprs", 128),
            ("max_waves", 18),
            ("used_vgprs", 52),
            ("used_sgprs", 20),
        ] {
            stats.add(name, value, "");
        }
        let hardware = Hardware::Gcn(Default::default());
        shown(&Executable {
            target,
            parts: Vec::new(),
            wave_size,
            code: Vec::new(),
            hardware,
            stats,
        })
    }

    #[test]
    fn registers_are_those_used_and_waves_are_whole_waves() {
        let stats = shown_for(Target::Gfx1030, 64);
        let figures: Vec<_> = stats.figures.iter().map(|stat| (&*stat.name, stat.value)).collect();
        assert_eq!(figures, [("vgprs", 52), ("sgprs", 20), ("waves", 9), ("allocated_vgprs", 56)]);
        assert_eq!(shown_for(Target::Gfx1030, 32).get("waves"), Some(18));
        assert_eq!(shown_for(Target::Gfx900, 64).get("allocated_sgprs"), Some(128));
    }
}
