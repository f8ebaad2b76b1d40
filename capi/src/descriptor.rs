//! The array descriptor, and the way from its element type to generic code.

use crate::array::{Array, check_pointer};
use crate::outcome::{Outcome, Result};
use ferrokern::Element;
use std::ffi::c_void;

/// The type of an array's elements.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum fk_element {
    /// uint8_t.
    FK_U8 = 1,
    /// uint16_t.
    FK_U16,
    /// int32_t.
    FK_I32,
    /// int64_t.
    FK_I64,
    /// float.
    FK_F32,
    /// double.
    FK_F64,
}

/// Where an array lies.
#[repr(C)]
pub enum fk_memory {
    /// Ordinary memory.
    FK_HOST,
    /// The memory of the context's GPU.
    FK_DEVICE,
}

/// Describes a matrix that the caller owns. A list is one row. In a struct of options, an array
/// whose fields are all 0 is left out.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct fk_array {
    /// The first element. An input is only read.
    pub data: *mut c_void,
    /// An fk_element.
    pub element: i32,
    /// An fk_memory.
    pub memory: i32,
    /// The number of rows.
    pub rows: usize,
    /// The number of elements in a row.
    pub cols: usize,
    /// Bytes from one row to the next; 0 means no padding.
    pub pitch_bytes: usize,
}

/// A Rust type that has an `fk_element`.
pub(crate) trait Tagged: Element {
    const TAG: fk_element;
}

macro_rules! tags {
    ($($type:ty: $tag:ident),*) => {
        $(impl Tagged for $type {
            const TAG: fk_element = fk_element::$tag;
        })*

        fn element_of(tag: i32) -> Option<fk_element> {
            [$(fk_element::$tag),*].into_iter().find(|&element| element as i32 == tag)
        }
    };
}

tags!(u8: FK_U8, u16: FK_U16, i32: FK_I32, i64: FK_I64, f32: FK_F32, f64: FK_F64);

/// Describes `rows` rows of the library's own, for the caller to read.
pub(crate) fn lend<T: Tagged>(cells: &[T], rows: usize) -> fk_array {
    lend_as(T::TAG, cells, rows)
}

/// As [`lend`], for cells that the caller is to read as another type of the same size.
pub(crate) fn lend_as<T>(element: fk_element, cells: &[T], rows: usize) -> fk_array {
    fk_array {
        data: cells.as_ptr().cast_mut().cast(),
        element: element as i32,
        memory: fk_memory::FK_HOST as i32,
        rows,
        cols: cells.len() / rows.max(1),
        pitch_bytes: 0,
    }
}

/// A descriptor, with the name that messages give it.
#[derive(Clone, Copy)]
pub(crate) struct Untyped {
    name: &'static str,
    array: fk_array,
}

impl Untyped {
    /// An array that must be given.
    ///
    /// # Safety
    ///
    /// `array` is null or readable.
    pub unsafe fn read(name: &'static str, array: *const fk_array) -> Result<Self> {
        check_pointer(name, array)?;
        // SAFETY: the caller's promise.
        Ok(Self { name, array: unsafe { array.read() } })
    }

    /// An array among the options, which may be left out.
    pub fn optional(name: &'static str, array: fk_array) -> Option<Self> {
        let fk_array { data, element, rows, cols, .. } = array;
        (!data.is_null() || element != 0 || rows != 0 || cols != 0).then_some(Self { name, array })
    }

    pub fn holds<T: Tagged>(&self) -> bool {
        self.array.element == T::TAG as i32
    }

    pub fn wrong_element(&self, allowed: &[fk_element]) -> Outcome {
        let tag = self.array.element;
        let found = element_of(tag).map_or(tag.to_string(), |element| format!("{element:?}"));
        let allowed: Vec<_> = allowed.iter().map(|element| format!("{element:?}")).collect();
        Outcome::invalid(format!("the element is {found}: use {}", allowed.join(" or ")))
            .about(self.name)
    }

    pub fn typed<T: Tagged>(self) -> Result<Array<T>> {
        if !self.holds::<T>() {
            return Err(self.wrong_element(&[T::TAG]));
        }
        let fk_array { data, memory, rows, cols, pitch_bytes, .. } = self.array;
        let array = Array::matrix(self.name, data.cast(), rows, cols, pitch_bytes)?;
        match memory {
            _ if memory == fk_memory::FK_HOST as i32 => Ok(array),
            _ if memory == fk_memory::FK_DEVICE as i32 => Ok(array.on_device()),
            _ => Err(Outcome::invalid(format!("the memory is {memory}: use FK_HOST or FK_DEVICE"))
                .about(self.name)),
        }
    }
}

/// An array among the options whose element type is fixed.
pub(crate) fn optional<T: Tagged>(name: &'static str, array: fk_array) -> Result<Option<Array<T>>> {
    Untyped::optional(name, array).map(Untyped::typed).transpose()
}

/// Evaluates `$body` with the [`Untyped`] in `$array` rebound as an [`Array`] of whichever listed
/// type it holds.
macro_rules! with_element {
    ($array:ident: $($type:ty)|+ => $body:expr) => {
        $(if $array.holds::<$type>() {
            let $array = $array.typed::<$type>()?;
            $body
        } else)+ {
            Err($array.wrong_element(&[$(<$type as $crate::descriptor::Tagged>::TAG),+]))
        }
    };
}

pub(crate) use with_element;
