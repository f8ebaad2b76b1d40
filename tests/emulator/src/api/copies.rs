//! Copies and fills.

use super::{MAX_PITCH, ROW_ALIGNMENT};
use crate::driver::{Driver, Handle, in_context};
use crate::failure::{Code, Result, require, violation};
use crate::queues::DEFAULT_STREAM;
use crate::work::{Place, Transfer, Work};

/// Half of a `CUDA_MEMCPY2D`.
#[repr(C)]
struct Side {
    x_bytes: usize,
    y: usize,
    memory_type: u32,
    host: usize,
    device: u64,
    array: usize,
    pitch: usize,
}

#[repr(C)]
struct Memcpy2D {
    from: Side,
    to: Side,
    row_bytes: usize,
    rows: usize,
}

/// Half of a `CUDA_MEMCPY3D`.
#[repr(C)]
struct BoxSide {
    /// Where it starts in x, y and z, and its level of detail.
    offsets: [usize; 4],
    memory_type: u32,
    host: usize,
    device: u64,
    unused: [usize; 2],
    pitch: usize,
    rows: usize,
}

#[repr(C)]
struct Memcpy3D {
    from: BoxSide,
    to: BoxSide,
    row_bytes: usize,
    rows: usize,
    layers: usize,
}

impl Driver {
    fn rectangle(&self, copy: &Memcpy2D) -> Result<Transfer> {
        Ok(Transfer {
            from: self.place(&copy.from, copy.row_bytes)?,
            from_pitch: copy.from.pitch,
            to: self.place(&copy.to, copy.row_bytes)?,
            to_pitch: copy.to.pitch,
            row_bytes: copy.row_bytes,
            rows: copy.rows,
        })
    }

    fn host_place(&self, address: usize) -> Place {
        match self.memory.pinned_range(address) {
            Some(_) => Place::Pinned(address),
            None => Place::Pageable(address),
        }
    }

    fn place(&self, side: &Side, row_bytes: usize) -> Result<Place> {
        const HOST: u32 = 1;
        const DEVICE: u32 = 2;
        require!(
            (side.x_bytes + row_bytes..=MAX_PITCH).contains(&side.pitch),
            INVALID_VALUE,
            "rows of {row_bytes} bytes cannot be copied with a pitch of {}",
            side.pitch
        );
        let offset = side.y * side.pitch + side.x_bytes;
        match side.memory_type {
            HOST => Ok(self.host_place(side.host + offset)),
            DEVICE => Ok(Place::Device(side.device + offset as u64)),
            other => Err(violation!(INVALID_VALUE, "memory type {other} is not emulated")),
        }
    }

    fn copy_bytes(&mut self, from: Place, to: Place, bytes: usize, stream: Handle) -> Result {
        self.copy(
            Transfer { from, from_pitch: bytes, to, to_pitch: bytes, row_bytes: bytes, rows: 1 },
            stream,
        )
    }

    /// Pageable memory is finished with when the call returns.
    fn copy(&mut self, mut transfer: Transfer, stream: Handle) -> Result {
        if transfer.rows == 0 || transfer.row_bytes == 0 {
            return Ok(());
        }
        transfer.resolve(&mut self.memory)?;
        if matches!(transfer.to, Place::Pageable(_)) {
            self.run_stream(stream)?;
            return self.run(Work::Copy(transfer));
        }
        if matches!(transfer.from, Place::Pageable(_)) {
            transfer = transfer.staged(&mut self.memory)?;
        }
        self.enqueue(stream, Work::Copy(transfer)).map(drop)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyHtoDAsync_v2(
    to: u64,
    from: usize,
    bytes: usize,
    stream: Handle,
) -> Code {
    in_context("cuMemcpyHtoDAsync_v2", |driver| {
        driver.copy_bytes(driver.host_place(from), Place::Device(to), bytes, stream)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyDtoHAsync_v2(
    to: usize,
    from: u64,
    bytes: usize,
    stream: Handle,
) -> Code {
    in_context("cuMemcpyDtoHAsync_v2", |driver| {
        driver.copy_bytes(Place::Device(from), driver.host_place(to), bytes, stream)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyHtoD_v2(to: u64, from: usize, bytes: usize) -> Code {
    in_context("cuMemcpyHtoD_v2", |driver| {
        driver.copy_bytes(driver.host_place(from), Place::Device(to), bytes, DEFAULT_STREAM)?;
        driver.run_stream(DEFAULT_STREAM)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyDtoH_v2(to: usize, from: u64, bytes: usize) -> Code {
    in_context("cuMemcpyDtoH_v2", |driver| {
        driver.copy_bytes(Place::Device(from), Place::Pageable(to), bytes, DEFAULT_STREAM)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, bytes: usize, stream: Handle) -> Code {
    in_context("cuMemcpyDtoDAsync_v2", |driver| {
        driver.copy_bytes(Place::Device(from), Place::Device(to), bytes, stream)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpy2DAsync_v2(copy: &Memcpy2D, stream: Handle) -> Code {
    in_context("cuMemcpy2DAsync_v2", |driver| {
        let transfer = driver.rectangle(copy)?;
        require!(
            !matches!((&transfer.from, &transfer.to), (Place::Device(_), Place::Device(_)))
                || (copy.from.pitch | copy.to.pitch).is_multiple_of(ROW_ALIGNMENT),
            INVALID_VALUE,
            "within the device, only the pitches of cuMemAllocPitch are sure to work"
        );
        driver.copy(transfer, stream)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpy3DAsync_v2(copy: &Memcpy3D, stream: Handle) -> Code {
    let &Memcpy3D { ref from, ref to, row_bytes, rows, layers } = copy;
    let flat = |&BoxSide { memory_type, host, device, pitch, .. }: &BoxSide| Side {
        x_bytes: 0,
        y: 0,
        memory_type,
        host,
        device,
        array: 0,
        pitch,
    };
    in_context("cuMemcpy3DAsync_v2", |driver| {
        let is_whole = |side: &BoxSide| side.offsets == [0; 4] && side.rows >= rows;
        require!(
            layers == 1 && is_whole(from) && is_whole(to),
            INVALID_VALUE,
            "only one whole layer is emulated"
        );
        let copy = Memcpy2D { from: flat(from), to: flat(to), row_bytes, rows };
        driver.copy(driver.rectangle(&copy)?, stream)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD8Async(address: u64, value: u8, bytes: usize, stream: Handle) -> Code {
    in_context("cuMemsetD8Async", |driver| {
        if bytes == 0 {
            return Ok(());
        }
        driver.memory.resolve(address, bytes)?;
        driver.enqueue(stream, Work::Fill { address, value, bytes }).map(drop)
    })
}
