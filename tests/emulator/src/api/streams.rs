//! Streams and events.

use super::{Out, give};
use crate::driver::{Event, Handle, find, in_context, remove};
use crate::failure::{Code, Failure, NOT_READY, require, violation};
use crate::work::Work;

#[unsafe(no_mangle)]
extern "C" fn cuStreamCreate(stream: Out<Handle>, flags: u32) -> Code {
    const NON_BLOCKING: u32 = 1;
    in_context("cuStreamCreate", |driver| {
        let handle = driver.new_handle();
        driver.queues.create(handle, flags & NON_BLOCKING == 0);
        give(stream, handle)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamCreateWithPriority(stream: Out<Handle>, flags: u32, _priority: i32) -> Code {
    cuStreamCreate(stream, flags)
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamDestroy_v2(stream: Handle) -> Code {
    in_context("cuStreamDestroy_v2", |driver| driver.queues.destroy(stream))
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamSynchronize(stream: Handle) -> Code {
    in_context("cuStreamSynchronize", |driver| {
        driver.outside_capture()?;
        driver.run_stream(stream)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamWaitEvent(stream: Handle, event: Handle, _flags: u32) -> Code {
    in_context("cuStreamWaitEvent", |driver| {
        let Event { mark, captured_in, .. } = *find(&mut driver.events, event)?;
        let capturing = driver.queues.find(stream)?.capture.is_some();
        require!(
            if capturing {
                mark.is_none() && captured_in.is_none_or(|it| it == stream)
            } else {
                captured_in.is_none()
            },
            CAPTURE_ISOLATION,
            "the wait crosses the edge of a capture"
        );
        mark.map_or(Ok(()), |mark| driver.enqueue(stream, Work::Wait(mark)).map(drop))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventCreate(event: Out<Handle>, _flags: u32) -> Code {
    in_context("cuEventCreate", |driver| {
        let handle = driver.new_handle();
        driver.events.insert(handle, Event::default());
        give(event, handle)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventDestroy_v2(event: Handle) -> Code {
    in_context("cuEventDestroy_v2", |driver| remove(&mut driver.events, event).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn cuEventRecord(event: Handle, stream: Handle) -> Code {
    in_context("cuEventRecord", |driver| {
        let record = find(&mut driver.events, event)?.record + 1;
        let mark = driver.enqueue(stream, Work::Stamp { event, record })?;
        let captured_in = mark.is_none().then_some(stream);
        *find(&mut driver.events, event)? = Event { record, mark, captured_in, ..Event::default() };
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventSynchronize(event: Handle) -> Code {
    in_context("cuEventSynchronize", |driver| {
        driver.outside_capture()?;
        let Event { mark, captured_in, .. } = *find(&mut driver.events, event)?;
        require!(captured_in.is_none(), CAPTURE_ISOLATION, "the event was recorded in a capture");
        mark.map_or(Ok(()), |mark| driver.run_until(mark))
    })
}

/// Asking does not hurry the work, but a caller that keeps asking must get there in the end.
#[unsafe(no_mangle)]
extern "C" fn cuEventQuery(event: Handle) -> Code {
    const PATIENCE: u32 = 8;
    in_context("cuEventQuery", |driver| {
        driver.outside_capture()?;
        let event = find(&mut driver.events, event)?;
        require!(event.captured_in.is_none(), CAPTURE_ISOLATION, "it was recorded in a capture");
        event.queries += u32::from(event.time.is_none());
        match event.mark {
            Some(_) if event.time.is_none() && event.queries <= PATIENCE => {
                Err(Failure::Refusal(NOT_READY))
            }
            mark => mark.map_or(Ok(()), |mark| driver.run_until(mark)),
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventElapsedTime(milliseconds: Out<f32>, start: Handle, end: Handle) -> Code {
    in_context("cuEventElapsedTime", |driver| {
        let mut time = |event| {
            let time = find(&mut driver.events, event)?.time;
            time.ok_or_else(|| violation!(INVALID_HANDLE, "the event has not happened"))
        };
        give(milliseconds, (time(end)? - time(start)?).as_secs_f32() * 1e3)
    })
}
