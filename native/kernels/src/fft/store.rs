//! The store step: the layers between the points that leave a line's transform and memory.

use super::block::Block;
use super::chirp::Chirp;
use super::index::Index;
use super::{Point, Sink, bin_format, filter, hermitian, memory, trigonometric, twiddles};
use crate::pass::{Bridge, Role, Side};
use crate::{Direction, Domain, TransformKind};

pub(super) fn store(block: &mut Block, points: Vec<Point>) {
    memory::with_sink(block, |block, stored| {
        let sink = layered(block, stored);
        points.into_iter().for_each(|point| sink(block, point));
    });
}

fn layered(block: &mut Block, stored: Sink) -> Sink {
    let (line, phase) = (block.pass.sweep_line, block.own_line(Side::Destination).phase);
    match block.pass.end(Side::Destination).role {
        Role::Scratch { twiddle: None } => stored,
        Role::Scratch { twiddle: Some(order) } => Box::new(move |block, point| {
            let factor = twiddles::between_passes(block, Side::Destination, order, point.position);
            let value = point.value.multiply(&mut block.code, factor);
            stored(block, Point { value, ..point });
        }),
        Role::Data { step, bridge } => {
            let (core, direction) = line.core();
            let fusion = block.pass.fusion;
            let values = match line.kind {
                TransformKind::Fourier(..) => {
                    match fusion.filter.and_then(|filter| filter.second_frame_offset) {
                        Some(hop) => filter::twin_sink(stored, hop),
                        None => bin_format::sink(stored, fusion, line.length),
                    }
                }
                TransformKind::Trigonometric(kind) => trigonometric::sink(stored, kind, line.length),
            };
            let whole_line = match bridge {
                Bridge::Whole => values,
                Bridge::Folded { period } => {
                    let (_, rest) = block.code.divide(phase, period);
                    hermitian::folding(values, core.length, block.code.at_least(rest, 1))
                }
                Bridge::Chirped if (core.domain, direction) == (Domain::Real, Direction::Forward) => {
                    Chirp::of_sweep(line).sink(hermitian::first_half(values, core.length))
                }
                Bridge::Chirped => Chirp::of_sweep(line).sink(values),
            };
            Box::new(move |block, point| {
                let position = Index::of(phase).plus_times(&mut block.code, point.position, step);
                whole_line(block, Point { position, ..point });
            })
        }
    }
}
