//! Gathers the cycles of each pixel or each workgroup.

use run_data::Heat;
use sim::Meter;

#[derive(Default)]
pub struct HeatMap {
    heat: Option<Heat>,
    /// The framebuffer's first row is the picture's last.
    is_bottom_up: bool,
}

impl HeatMap {
    /// Draws into pictures of one size add up.
    pub fn aim_at_picture(&mut self, [width, height]: [u32; 2], is_bottom_up: bool) {
        let size = [width, height, 1];
        self.is_bottom_up = is_bottom_up;
        if self.heat.as_ref().is_none_or(|heat| heat.is_of_workgroups || heat.size != size) {
            let cycles = vec![0.0; (width * height) as usize];
            self.heat = Some(Heat { is_of_workgroups: false, size, cycles });
        }
    }

    pub fn aim_at_dispatch(&mut self, size: [u32; 3]) {
        self.heat = Some(Heat { is_of_workgroups: true, size, cycles: Vec::new() });
    }

    /// Takes over what the meter has gathered.
    pub fn drain(&mut self, meter: &mut Meter) {
        let Some(Heat { size: [width, height, _], cycles, .. }) = &mut self.heat else { return };
        cycles.append(&mut meter.workgroup_cycles);
        for (quad, lane_cycles) in meter.shaded_quads.drain(..) {
            for lane in quad.lanes() {
                let [x, y] = quad.pixel(lane);
                let row = if self.is_bottom_up { *height - 1 - y } else { y };
                cycles[(row * *width + x) as usize] += lane_cycles[lane];
            }
        }
    }

    /// Workgroups that have not run yet have no cycles.
    pub fn current(&self) -> Option<Heat> {
        let mut heat = self.heat.clone()?;
        heat.cycles.resize(sim::volume(heat.size) as usize, 0.0);
        Some(heat)
    }
}
