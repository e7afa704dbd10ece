//! What a run has left in its buffers and pictures, and the largest difference from another run's.

use std::collections::BTreeMap;

use core_pipeline::DescriptorKind;
use run_data::{BufferContents, Deviation, Inputs};
use runner::Workload;
use sim::{Plane, contents};

pub struct Results {
    /// The storage buffers, by their keys. They are compared number by number, so a variant may
    /// give one another type or padding.
    buffers: BTreeMap<String, BufferContents>,
    /// The targets and the storage images.
    images: Vec<Plane>,
}

impl Results {
    pub fn of(workload: &mut Workload, inputs: &Inputs) -> Self {
        let images = workload.planes().into_iter().filter(Plane::is_image).collect();
        let layout = workload.pipeline().map(|it| it.layout.clone()).unwrap_or_default();
        let resources = &workload.context().resources;
        let mut buffers = BTreeMap::new();
        for binding in
            contents::blocks(&layout).filter(|it| it.kind == DescriptorKind::StorageBuffer)
        {
            let input = contents::input(&layout, binding, inputs);
            let Some(view) = contents::View::of(binding, input) else { continue };
            let buffer = resources.descriptor(binding.set, binding.binding, 0).buffer;
            let numbers = view.contents(resources.buffers[buffer].clone(), None);
            buffers.insert(contents::key(&layout, binding), numbers);
        }
        Self { buffers, images }
    }

    pub fn deviation_from(&self, reference: &Self) -> Deviation {
        let mut largest = Deviation::default();
        let mut consider = |size: f64, place: &dyn Fn() -> String| {
            if size > largest.size {
                largest = Deviation { size, place: place() };
            }
        };
        for (key, expected) in &reference.buffers {
            let Some(found) = self.buffers.get(key) else {
                consider(f64::INFINITY, &|| format!("buffer {key}, which is missing"));
                continue;
            };
            // Where one is longer, its rest has nothing to be compared with.
            for (index, pair) in numbers(expected).zip(numbers(found)).enumerate() {
                consider(difference(pair), &|| format!("buffer {key}, number {index}"));
            }
        }
        for (expected, found) in reference.images.iter().zip(&self.images) {
            for (index, pair) in expected.channels().into_iter().zip(found.channels()).enumerate() {
                consider(difference(pair), &|| expected.name_of_channel(index));
            }
        }
        if self.images.len() != reference.images.len() {
            consider(f64::INFINITY, &|| "the number of targets and images".to_owned());
        }
        largest
    }
}

fn numbers(contents: &BufferContents) -> impl Iterator<Item = f64> {
    let mut rest = &contents.numbers[..];
    contents.table.record_types().cycle().map_while(move |ty| {
        let bytes = rest.split_off(..ty.size())?;
        Some(ty.read(bytes).to_f64())
    })
}

fn difference((expected, found): (f64, f64)) -> f64 {
    if expected == found || (expected.is_nan() && found.is_nan()) {
        return 0.0;
    }
    let difference = (expected - found).abs();
    if difference.is_nan() { f64::INFINITY } else { difference }
}
