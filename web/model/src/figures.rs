//! A program's statistics in the units that a person expects.
//!
//! The compiler's own figures mean what Mesa's do: `vgprs` and `sgprs` are allocation sizes, which on RDNA makes every
//! shader's SGPRs 128, and `max_waves` counts a wave64 as two there. The page shows what the code uses instead.

use core_pipeline::executable::{Stat, Stats};
use core_pipeline::{Executable, Family};

pub fn shown(executable: &Executable) -> Stats {
    let mut stats = executable.stats.clone();
    if executable.target.family() == Family::Gcn {
        swap_allocated_for_used(&mut stats, "vgprs", "allocated_vgprs");
        swap_allocated_for_used(&mut stats, "sgprs", "allocated_sgprs");
    }
    let is_rdna = executable.target.has_wave32();
    if is_rdna {
        stats.figures.retain(|stat| stat.name != "allocated_sgprs");
    }
    if let Some(stat) = stats.figures.iter_mut().find(|stat| stat.name == "max_waves") {
        let counted_as = if is_rdna { u32::from(executable.wave_size) / 32 } else { 1 };
        let about = "How many waves of this program fit on a SIMD at once.";
        *stat = Stat { name: "waves".into(), value: stat.value / counted_as, about: about.into() };
    }
    stats.notes.retain(|note| !note.contains("max_waves"));
    count_advice_from_the_peak(&mut stats);
    stats
}

/// The compiler counts the VGPRs that must go from those that it used. But the allocator spreads
/// over all that cost no wave, so the author has only to lower the number that are live at once.
fn count_advice_from_the_peak(stats: &mut Stats) -> Option<()> {
    const ADVICE: &str = "vgprs_to_gain_a_wave";
    let budget = stats.get("vgprs")? - stats.get(ADVICE)?;
    let peak = stats.get("post_sched_vgprs")?;
    let excess = peak.checked_sub(budget).filter(|&excess| excess > 0)?;

    let figure = stats.figures.iter_mut().find(|stat| stat.name == ADVICE)?;
    figure.value = excess;
    figure.about = "How many fewer VGPRs must be live at once for one more wave to fit.".into();
    let note = stats.notes.iter_mut().find(|note| note.contains("fewer VGPRs"))?;
    *note = format!("With {excess} fewer VGPRs live at the peak, another wave would fit.");
    Some(())
}

/// The figure `used_NAME` takes the name and the place of `NAME`, which moves back under another name.
fn swap_allocated_for_used(stats: &mut Stats, name: &'static str, allocated_name: &'static str) {
    let place = |name: &str| stats.figures.iter().position(|stat| stat.name == name);
    let Some((front, back)) = place(name).zip(place(&format!("used_{name}"))) else { return };
    stats.figures.swap(front, back);
    stats.figures[front].name = name.into();
    stats.figures[back].name = allocated_name.into();
}

/// A register's bits as the number that they most likely are.
pub fn register_value(bits: u32) -> String {
    const SMALL_INTEGER: u32 = 1 << 23;
    let float = f32::from_bits(bits);
    let integer = bits.cast_signed();
    match float.abs() {
        // As floats these would be denormals and NaNs, which shaders seldom hold.
        _ if integer.unsigned_abs() < SMALL_INTEGER && bits != 0xffc0_0000 => integer.to_string(),
        0.0 => "-0.0".to_owned(),
        0.1..1e7 => format!("{float:.4}"),
        _ if float.is_normal() => {
            let rounded: f32 = format!("{float:.4e}").parse().unwrap_or(float);
            format!("{rounded:e}")
        }
        _ if float.is_subnormal() => format!("{bits:08x}"),
        _ => float.to_string(),
    }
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

    #[test]
    fn a_register_reads_as_a_number_at_any_size() {
        let floats = [1e-5, 0.00123, -2.5e20, 0.5, -0.0, f32::INFINITY, f32::NAN];
        let texts = ["1e-5", "1.23e-3", "-2.5e20", "0.5000", "-0.0", "inf", "NaN"];
        assert_eq!(floats.map(|float| register_value(float.to_bits())), texts);
        assert_eq!([0, 7, u32::MAX].map(register_value), ["0", "7", "-1"]);
    }
}
