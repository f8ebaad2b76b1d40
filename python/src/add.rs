//! Elementwise addition. A thousand elements take a microsecond, so each step here counts.

use crate::array::{Array, Typed, with_type};
use crate::error::Result;
use crate::site::{Site, note};
use numpy::npyffi::{NPY_ORDER, PY_ARRAY_API, PyArray_CheckExact};
use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

/// Fewer bytes take a few microseconds, less than another thread could gain from the GIL.
const BYTES_WITH_GIL: usize = 1 << 16;

fn are_alike(arrays: &[Array]) -> bool {
    let first = arrays[0];
    let is_dense =
        arrays.iter().all(|it| it.is_dense()) || arrays.iter().all(|it| it.transposed().is_dense());
    [u8::DTYPE, i32::DTYPE, i64::DTYPE, f32::DTYPE, f64::DTYPE].contains(&first.dtype)
        && is_dense
        && arrays.iter().all(|it| it.dtype == first.dtype && it.shape == first.shape)
}

/// Returns false, with nothing done, unless the arrays are dense and alike in type and layout.
#[pyfunction]
pub fn add(py: Python<'_>, site: &Site, a: Array, b: Array, out: Array) -> Result<bool> {
    if !are_alike(&[a, b, out]) {
        return Ok(false);
    }
    let work = || {
        with_type!(a, T in [u8, i32, i64, f32, f64] => {
            if let Some((gpu, stream)) = &site.gpu()? {
                stream.add::<T>(a.device(gpu)?, b.device(gpu)?, out.device_mut(gpu)?)?;
                note(None);
            } else {
                let (first, second) = (a.start::<T>(false, false)?, b.start(false, false)?);
                let sums = out.start(false, true)?;
                // SAFETY: each is a dense array of that many elements.
                note(unsafe { site.context.add_raw(a.len(), first, second, sums) }?);
            }
            Ok(true)
        })
    };
    let is_brief = a.len() * a.dtype.1 < BYTES_WITH_GIL && site.is_brief_on_small_arrays();
    if is_brief { work() } else { py.detach(work) }
}

/// The sums in a new array, or `None` unless both are plain NumPy arrays that [`add`] takes.
#[pyfunction]
#[pyo3(signature = (site, a, b, /))]
pub fn sums<'py>(
    site: &Site,
    a: &Bound<'py, PyAny>,
    b: &Bound<'py, PyAny>,
) -> Result<Option<Bound<'py, PyAny>>> {
    let py = a.py();
    // SAFETY: both are live objects, and each is cast only once it is known to be an array.
    let [Some(first), Some(second)] = [a, b].map(|it| unsafe {
        (PyArray_CheckExact(py, it.as_ptr()) != 0).then(|| it.cast_unchecked::<PyUntypedArray>())
    }) else {
        return Ok(None);
    };
    let terms = [Array::of(first), Array::of(second)];
    if first.shape() != second.shape() || !are_alike(&terms) {
        return Ok(None);
    }
    // SAFETY: the prototype is a live array, and the result is a new reference to an array, or null.
    let sums = unsafe {
        let (order, same_type) = (NPY_ORDER::NPY_KEEPORDER, std::ptr::null_mut());
        let made = PY_ARRAY_API.PyArray_NewLikeArray(py, first.as_array_ptr(), order, same_type, 0);
        Bound::from_owned_ptr_or_err(py, made)?.cast_into_unchecked::<PyUntypedArray>()
    };
    Ok(add(py, site, terms[0], terms[1], Array::of(&sums))?.then(|| sums.into_any()))
}
