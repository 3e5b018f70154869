//! Factors, which are tables over sets of variables, and their contraction.

use std::borrow::Cow;

use eikos_num::execution::checkpoint;

use crate::Algebra;

/// The innermost axes are unrolled into at most this many offsets, so that narrow axes have no loop overhead.
const MAX_UNROLLED_OFFSETS: usize = 256;

/// A variable, and how many states it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Axis {
    pub variable: usize,
    pub width: usize,
}

/// Returns the number of entries of a table over `axes`, as a float because it may overflow `usize`.
pub(crate) fn count_entries(axes: &[Axis]) -> f64 {
    axes.iter().map(|axis| axis.width as f64).product()
}

/// A value for each combination of states. It may be a strided view of a larger table.
#[derive(Clone)]
pub(crate) struct Factor<'a, V: Clone> {
    values: Cow<'a, [V]>,
    start: usize,
    strides: Vec<(Axis, usize)>,
}

impl<'a, V: Clone> Factor<'a, V> {
    /// The last axis changes fastest.
    pub fn new(axes: &[Axis], values: impl Into<Cow<'a, [V]>>) -> Self {
        let mut size = 1;
        let mut stride = |axis: &Axis| {
            (*axis, {
                let next = size * axis.width;
                std::mem::replace(&mut size, next)
            })
        };
        Self { values: values.into(), start: 0, strides: axes.iter().rev().map(&mut stride).collect() }
    }

    /// The factor of no variables whose value is ⊤.
    pub fn unit(domain: &impl Algebra<Value = V>) -> Self {
        Self::new(&[], vec![domain.top()])
    }

    /// Returns the view in which each variable for which `state` returns a value is fixed to it.
    pub fn slice(&self, state: impl Fn(usize) -> Option<usize>) -> Factor<'_, V> {
        Factor { values: Cow::Borrowed(&*self.values), start: self.start, strides: self.strides.clone() }
            .into_slice(state)
    }

    pub fn into_slice(mut self, state: impl Fn(usize) -> Option<usize>) -> Self {
        self.strides.retain(|&(axis, stride)| state(axis.variable).map(|s| self.start += s * stride).is_none());
        self
    }

    /// The values of a factor that has not been sliced.
    pub fn into_values(self) -> Vec<V> {
        self.values.into_owned()
    }

    fn stride(&self, axis: Axis) -> usize {
        self.strides.iter().find(|&&(own, _)| own == axis).map_or(0, |&(_, stride)| stride)
    }

    /// Returns the ⊕ of `self` ⊗ `other` over all variables but `kept_axes`. The product is never materialised.
    pub fn contract<A: Algebra<Value = V>>(
        &self,
        other: &Factor<V>,
        kept_axes: &[Axis],
        domain: &A,
    ) -> Factor<'static, V>
    where
        V: 'static,
    {
        let mut result = Factor::new(kept_axes, vec![domain.bottom(); count_entries(kept_axes) as usize]);
        // The largest table is traversed in storage order, which confines cache misses to the smaller ones.
        let mut tables = [&self.strides, &other.strides, &result.strides];
        tables.sort_by_key(|strides| std::cmp::Reverse(strides.iter().map(|(axis, _)| axis.width).product::<usize>()));
        let mut axes: Vec<Axis> = Vec::new();
        for &(axis, _) in tables.into_iter().flatten() {
            if axis.width > 1 && !axes.contains(&axis) {
                axes.push(axis);
            }
        }
        let loops = axes.iter().map(|&axis| (axis.width, [self.stride(axis), other.stride(axis), result.stride(axis)]));
        let (mut summed, mut outer): (Vec<_>, Vec<_>) = loops.partition(|(_, strides)| strides[2] == 0);
        let (terms, block) = (unroll_inner_loops(&mut summed), unroll_inner_loops(&mut outer));
        summed.append(&mut outer);
        let sums = result.values.to_mut();
        for_each_offset(&summed, [self.start, other.start, 0], &mut |[a, b, sum]| {
            checkpoint();
            let (left, right, sums) = (&self.values[a..], &other.values[b..], &mut sums[sum..]);
            for &[a, b, sum] in &block {
                let (left, right) = (&left[a..], &right[b..]);
                domain.add_products(&mut sums[sum], terms.iter().map(|&[a, b, _]| (&left[a], &right[b])));
            }
        });
        result
    }
}

/// Offsets into the two operands and the result.
type Offsets = [usize; 3];
/// The trip count of a loop, and its strides.
type Loop = (usize, Offsets);

fn advance_offsets(from: Offsets, by: Offsets, steps: usize) -> Offsets {
    std::array::from_fn(|i| from[i] + steps * by[i])
}

/// Removes the innermost `loops`, and returns the offsets that they visit.
fn unroll_inner_loops(loops: &mut Vec<Loop>) -> Vec<Offsets> {
    let mut size = 1;
    let fits = loops.iter().take_while(|(width, _)| {
        size *= width;
        size <= MAX_UNROLLED_OFFSETS || size == *width
    });
    let loops: Vec<_> = loops.drain(..fits.count()).collect();
    let mut block = Vec::with_capacity(loops.iter().map(|(width, _)| width).product());
    block.push([0; 3]);
    for (width, strides) in loops {
        let inner = block.len();
        for step in 1..width {
            block.extend_from_within(..inner);
            block[step * inner..].iter_mut().for_each(|offsets| *offsets = advance_offsets(*offsets, strides, step));
        }
    }
    block
}

fn for_each_offset(loops: &[Loop], start: Offsets, visit: &mut impl FnMut(Offsets)) {
    match loops.split_last() {
        None => visit(start),
        Some((&(width, strides), inner)) => {
            (0..width).for_each(|step| for_each_offset(inner, advance_offsets(start, strides, step), visit))
        }
    }
}

/// Returns the state of each axis at entry `index` of a table with these `widths`.
pub(crate) fn decode_index(mut index: usize, widths: impl DoubleEndedIterator<Item = usize>) -> Vec<usize> {
    let mut states = Vec::new();
    for width in widths.rev() {
        states.push(index % width);
        index /= width;
    }
    states.reverse();
    states
}
