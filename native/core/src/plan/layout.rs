//! The arrays that an operation reads and writes, and the checks that a call's memory fits them.

use std::ops::Range;

use smallvec::SmallVec;
use warpfft_kernels::Precision;

use super::Part;
use crate::Result;
use crate::error::require;

/// One value for each array of a call. It allocates only for more arrays than any built-in operation has.
pub(crate) type PerArray<T> = SmallVec<[T; 5]>;

/// An array that a caller passes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Array {
    /// The address of the first element. An input is never written through it.
    pub start: *mut u8,
    /// The count of elements.
    pub length: usize,
}

// SAFETY: the caller lends the memory for the whole call, and threads that share it write different elements.
unsafe impl Send for Array {}
// SAFETY: as above.
unsafe impl Sync for Array {}

/// What an array is for, and what messages call it.
#[derive(Debug)]
pub(crate) struct Role {
    /// The name of the C# parameter.
    pub parameter: &'static str,
    pub noun: &'static str,
    pub is_output: bool,
}

impl Role {
    pub const INPUT: Self = Self { parameter: "input", noun: "input", is_output: false };
    pub const DESTINATION: Self = Self { parameter: "destination", noun: "destination", is_output: true };

    /// The verb "hold" in the form that agrees with the noun.
    fn holds(&self) -> &'static str {
        if self.noun.ends_with('s') { "hold" } else { "holds" }
    }
}

/// Which elements of an array belong to which items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coverage {
    /// Each item has elements of its own.
    Items,
    /// The array is an input whose items may have gaps or overlap. It may be longer than they need, and it crosses PCIe
    /// with its gaps.
    StridedItems,
    /// The array is an input with one item's elements, which every item reads.
    SharedInput,
    /// The array is an output with one result for all the items together.
    SumOfItems,
}

/// Which of an operation's outputs may be exactly the same memory as an input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum InPlace {
    Never,
    /// The first output may be the first input.
    First,
    /// Any output may be any input whose items are contiguous and have the same size in bytes.
    AnyOfEqualSize,
}

impl InPlace {
    pub fn first_if(is_allowed: bool) -> Self {
        if is_allowed { Self::First } else { Self::Never }
    }
}

/// Where the items and frames of one array are. Positions are counted in elements.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ArrayLayout {
    pub role: &'static Role,
    pub element_bytes: usize,
    /// The size of the numbers that an element is made of, where the layout's precision does not tell.
    pub scalar_bytes: Option<usize>,
    pub coverage: Coverage,
    /// The distance from one item to the next. Without gaps, it is the count of an item's elements.
    pub length: usize,
    /// The position of the first element that the operation touches.
    pub offset: usize,
    /// The position just after the last element of the first item.
    pub first_item_end: usize,
    /// The distance from one frame to the next. It is 0 in an output that sums all the frames of an item.
    pub step: usize,
    /// The count of elements that a frame covers. Those of an input may lie outside the item, and count as zeros.
    pub span: usize,
    /// How far before its item the first frame of an input starts.
    pub lead: usize,
}

impl ArrayLayout {
    /// Contiguous items of `length` elements, each of which is one frame.
    pub fn contiguous(role: &'static Role, element_bytes: usize, length: usize) -> Self {
        Self {
            role,
            element_bytes,
            scalar_bytes: None,
            coverage: Coverage::Items,
            length,
            offset: 0,
            first_item_end: length,
            step: length,
            span: length,
            lead: 0,
        }
    }

    /// The count of elements that the array needs in order to hold `items` items.
    pub fn min_length(&self, items: usize) -> usize {
        self.item_distance().saturating_mul(items - 1).saturating_add(self.first_item_end)
    }

    /// The count of elements from the start of one item to the start of the next.
    pub fn item_distance(&self) -> usize {
        if matches!(self.coverage, Coverage::SharedInput | Coverage::SumOfItems) { 0 } else { self.length }
    }

    /// The elements that `part` touches within each of its items, where a whole item has `item_frames` frames. An
    /// output that sums the frames is written with the last of them.
    pub fn range_in_item(&self, part: Part, item_frames: usize) -> Range<usize> {
        if matches!(self.coverage, Coverage::StridedItems | Coverage::SumOfItems) {
            return self.offset..self.first_item_end;
        }
        let end_frame = part.first_frame + part.frames;
        if self.role.is_output {
            let position = |frame: usize| if frame == item_frames { self.length } else { frame * self.step };
            return position(part.first_frame)..position(end_frame);
        }
        let clip = |position: usize| position.saturating_sub(self.lead).min(self.length);
        clip(part.first_frame * self.step)..clip((end_frame - 1) * self.step + self.span)
    }

    /// The bytes of a whole array from the first that `part` touches to the last.
    pub fn byte_range(&self, part: Part, item_frames: usize) -> Range<usize> {
        let Range { start, end } = self.range_in_item(part, item_frames);
        let byte =
            |item: usize, position: usize| (item * self.item_distance() + position) * self.element_bytes;
        byte(part.first_item, start)..byte(part.first_item + part.items - 1, end)
    }

    /// The most bytes that a part of this size touches, wherever it starts.
    pub fn max_bytes(&self, part: Part, item_frames: usize) -> usize {
        if self.coverage != Coverage::Items {
            return self.byte_range(part, item_frames).len();
        }
        let is_whole = part.frames == item_frames;
        let per_item =
            if is_whole { self.length } else { self.length.min((part.frames - 1) * self.step + self.span) };
        part.items * per_item * self.element_bytes
    }

    /// The addresses that `items` items of `array` cover, gaps included.
    pub fn address_range(&self, array: &Array, items: usize) -> Range<usize> {
        let address = |position: usize| array.start.addr() + position * self.element_bytes;
        address(self.offset)..address(self.min_length(items))
    }

    /// Checks that an array of `actual` elements holds exactly `items` items or, if it `may_be_longer`, at least those.
    fn check_length(&self, items: usize, actual: usize, may_be_longer: bool) -> Result<()> {
        let may_be_longer = may_be_longer || self.coverage == Coverage::StridedItems;
        let is_per_item = !may_be_longer && self.coverage == Coverage::Items;
        let expected = if is_per_item { self.length.saturating_mul(items) } else { self.min_length(items) };
        let Role { parameter, noun, .. } = *self.role;
        require!(
            actual == expected || (may_be_longer && actual > expected),
            parameter,
            "The {noun} must hold {}{expected} values, but {} {actual}.",
            if may_be_longer { "at least " } else { "" },
            self.role.holds()
        );
        Ok(())
    }
}

/// The arrays of an operation: its inputs, and then its outputs.
#[derive(Clone)]
pub(crate) struct Layout {
    pub arrays: PerArray<ArrayLayout>,
    /// The count of arrays at the end that a call may leave out.
    pub optional_arrays: usize,
    /// The count of frames in an item.
    pub frames: usize,
    pub precision: Precision,
    /// What messages call the items, such as "rows".
    pub item_noun: &'static str,
    /// The most items in a call.
    pub max_items: usize,
    /// Whether the caller chose `max_items`, and so needs to be reminded of it.
    pub has_batch: bool,
    /// Whether the caller has given offsets or strides. The count of items then cannot be told from the input's length,
    /// so it is `max_items` unless the call says otherwise.
    pub is_strided: bool,
    /// Whether the executable must pack host arrays, which have elements that it does not touch, items that overlap,
    /// or samples that have to be converted.
    pub needs_packing: bool,
    pub in_place: InPlace,
    /// The alignment in bytes that the GPU's kernels need. A buffer without it is copied.
    pub gpu_alignment: usize,
}

impl Layout {
    /// Arrays that hold any count of items of one frame, do not overlap, and are aligned as their elements.
    pub fn new(arrays: &[ArrayLayout], precision: Precision, item_noun: &'static str) -> Self {
        Self {
            arrays: PerArray::from_slice(arrays),
            optional_arrays: 0,
            frames: 1,
            precision,
            item_noun,
            max_items: usize::MAX,
            has_batch: false,
            is_strided: false,
            needs_packing: false,
            in_place: InPlace::Never,
            gpu_alignment: 1,
        }
    }

    /// The part that is a whole call on `items` items.
    pub fn whole(&self, items: usize) -> Part {
        Part { first_item: 0, items, first_frame: 0, frames: self.frames }
    }

    /// The index of the first output.
    pub fn destination_index(&self) -> usize {
        self.arrays.iter().position(|array| array.role.is_output).expect("an operation has an output")
    }

    /// Whether an output sums the frames of an item, which must then run in order on one device.
    pub fn sums_frames(&self) -> bool {
        self.arrays.iter().any(|array| array.step == 0)
    }

    /// Whether an output sums the items of a call, which must then run in order on one device.
    pub fn sums_items(&self) -> bool {
        self.arrays.iter().any(|array| array.coverage == Coverage::SumOfItems)
    }

    /// Whether any of a call's results replace an input.
    pub fn is_in_place(&self, arrays: &[Array]) -> bool {
        let (inputs, outputs) = arrays.split_at(self.destination_index());
        outputs.iter().any(|output| inputs.iter().any(|input| input.start == output.start))
    }

    /// The length of the destination that goes with an input of `input_length` elements.
    pub fn destination_length(&self, input_length: usize) -> Result<usize> {
        let items = self.count_items(&self.arrays[0], input_length)?;
        let destination = &self.arrays[self.destination_index()];
        Ok(if self.is_strided {
            destination.min_length(items)
        } else {
            destination.length.saturating_mul(items)
        })
    }

    /// Checks the lengths and addresses of a call's arrays, and returns the count of items to run. With
    /// `requested_items`, the arrays may be longer than those items need.
    pub fn check(&self, arrays: &[Array], requested_items: Option<usize>) -> Result<usize> {
        let expected = self.arrays.len();
        require!(
            (expected - self.optional_arrays..=expected).contains(&arrays.len()),
            "",
            "The plan takes {expected} arrays, but was given {}.",
            arrays.len()
        );
        // An input without strides tells the count of items exactly.
        let inputs = &self.arrays[..self.destination_index()];
        let counted = inputs.iter().position(|input| input.coverage == Coverage::Items).unwrap_or(0);
        let items =
            requested_items.map_or_else(|| self.count_items(&inputs[counted], arrays[counted].length), Ok)?;
        let Self { max_items, item_noun, .. } = *self;
        require!(
            (1..=max_items).contains(&items),
            "rows",
            "The plan takes 1 to {max_items} {item_noun}, but was given {items}."
        );
        for (layout, array) in self.arrays.iter().zip(arrays) {
            layout.check_length(items, array.length, self.is_strided || requested_items.is_some())?;
            let Role { parameter, noun, .. } = *layout.role;
            let alignment =
                layout.scalar_bytes.unwrap_or(layout.element_bytes.min(self.precision.real_bytes()));
            require!(!array.start.is_null(), parameter, "The {noun} must not be null.");
            require!(
                array.start.addr() & (alignment - 1) == 0,
                parameter,
                "The {noun} must be aligned to {alignment} bytes."
            );
        }
        self.check_overlap(arrays, items).map(|()| items)
    }

    fn count_items(&self, input: &ArrayLayout, input_length: usize) -> Result<usize> {
        if input.coverage == Coverage::StridedItems {
            input.check_length(1, input_length, true)?;
            return Ok((input_length - input.first_item_end) / input.length + 1);
        }
        if self.is_strided {
            return input.check_length(self.max_items, input_length, true).map(|()| self.max_items);
        }
        let items = input_length / input.length;
        let expected_count = || match self.max_items {
            _ if !self.has_batch => format!("whole {} of ", self.item_noun),
            1 => String::new(),
            batch => format!("1 to {batch} whole {} of ", self.item_noun),
        };
        require!(
            (1..=self.max_items).contains(&items) && items * input.length == input_length,
            input.role.parameter,
            "The {} must hold {}{} values, but {} {input_length}.",
            input.role.noun,
            expected_count(),
            input.length,
            input.role.holds()
        );
        Ok(items)
    }

    fn check_overlap(&self, arrays: &[Array], items: usize) -> Result<()> {
        let range = |index: usize| self.arrays[index].address_range(&arrays[index], items);
        let destination = self.destination_index();
        for output in destination..arrays.len() {
            for other in 0..output {
                let item_bytes = |index: usize| {
                    let ArrayLayout { coverage, length, element_bytes, .. } = self.arrays[index];
                    (coverage == Coverage::Items).then_some(length * element_bytes)
                };
                let may_coincide = match self.in_place {
                    InPlace::Never => false,
                    InPlace::First => other == 0 && output == destination,
                    InPlace::AnyOfEqualSize => {
                        other < destination
                            && item_bytes(other).is_some()
                            && item_bytes(other) == item_bytes(output)
                    }
                };
                let are_disjoint =
                    range(other).end <= range(output).start || range(output).end <= range(other).start;
                require!(
                    are_disjoint || (may_coincide && arrays[other].start == arrays[output].start),
                    self.arrays[output].role.parameter,
                    "The {} and the {} overlap. They must be apart{}.",
                    self.arrays[other].role.noun,
                    self.arrays[output].role.noun,
                    if may_coincide { ", or exactly the same memory" } else { "" }
                );
            }
        }
        Ok(())
    }
}
