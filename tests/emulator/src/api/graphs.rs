//! The capture of one stream into a graph.

use super::{Out, give};
use crate::driver::{CAPTURE_MODE, Handle, find, in_context, initialized, remove};
use crate::failure::{Code, require, violation};

/// Every capture is treated as global, the strictest mode.
#[unsafe(no_mangle)]
extern "C" fn cuStreamBeginCapture_v2(stream: Handle, _mode: u32) -> Code {
    in_context("cuStreamBeginCapture_v2", |driver| {
        let earlier = driver.queues.find(stream)?.capture.replace(Vec::new());
        require!(earlier.is_none(), CAPTURE_UNSUPPORTED, "the stream is being captured already");
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamEndCapture(stream: Handle, graph: Out<Handle>) -> Code {
    in_context("cuStreamEndCapture", |driver| {
        let work = driver.queues.find(stream)?.capture.take();
        let work =
            work.ok_or_else(|| violation!(INVALID_VALUE, "the stream is not being captured"))?;
        let handle = driver.new_handle();
        driver.graphs.insert(handle, work);
        give(graph, handle)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamIsCapturing(stream: Handle, status: Out<u32>) -> Code {
    in_context("cuStreamIsCapturing", |driver| {
        give(status, driver.queues.find(stream)?.capture.is_some().into())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuThreadExchangeStreamCaptureMode(mode: &mut u32) -> Code {
    initialized("cuThreadExchangeStreamCaptureMode", |_| {
        *mode = CAPTURE_MODE.replace(*mode);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphInstantiateWithFlags(ready: Out<Handle>, graph: Handle, _flags: u64) -> Code {
    in_context("cuGraphInstantiateWithFlags", |driver| {
        let work = find(&mut driver.graphs, graph)?.clone();
        let handle = driver.new_handle();
        driver.graphs.insert(handle, work);
        give(ready, handle)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphLaunch(ready: Handle, stream: Handle) -> Code {
    in_context("cuGraphLaunch", |driver| {
        let work = find(&mut driver.graphs, ready)?.clone();
        work.into_iter().try_for_each(|work| driver.enqueue(stream, work).map(drop))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphDestroy(graph: Handle) -> Code {
    in_context("cuGraphDestroy", |driver| remove(&mut driver.graphs, graph).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphExecDestroy(ready: Handle) -> Code {
    in_context("cuGraphExecDestroy", |driver| remove(&mut driver.graphs, ready).map(drop))
}
