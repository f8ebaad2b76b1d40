//! The capture of one stream into a graph.

use super::{Out, give};
use crate::driver::{CAPTURE_MODE, Handle, find, in_context, initialized, remove};
use crate::failure::{Code, require, violation};
use crate::graph::{Graph, UserObject};
use std::sync::Arc;

/// Every capture is treated as global, the strictest mode.
#[unsafe(no_mangle)]
extern "C" fn cuStreamBeginCapture_v2(stream: Handle, _mode: u32) -> Code {
    in_context("cuStreamBeginCapture_v2", |driver| {
        let earlier = driver.queues.find(stream)?.capture.replace(Graph::default());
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
        let work = find(&mut driver.graphs, ready)?.work.clone();
        work.into_iter().try_for_each(|work| driver.enqueue(stream, work).map(drop))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphClone(clone: Out<Handle>, graph: Handle) -> Code {
    in_context("cuGraphClone", |driver| {
        let (graph, handle) = (find(&mut driver.graphs, graph)?.clone(), driver.new_handle());
        require!(!graph.allocates, NOT_SUPPORTED, "a graph with memory nodes cannot be cloned");
        driver.graphs.insert(handle, graph);
        give(clone, handle)
    })
}

/// User objects last until the graph's launches have run.
fn destroy(name: &'static str, graph: Handle) -> Code {
    let mut removed = None;
    in_context(name, |driver| {
        let graph = removed.insert(remove(&mut driver.graphs, graph)?);
        let is_last = graph.objects.iter().any(|object| Arc::strong_count(object) == 1);
        if is_last { driver.run_all() } else { Ok(()) }
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphDestroy(graph: Handle) -> Code {
    destroy("cuGraphDestroy", graph)
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphExecDestroy(ready: Handle) -> Code {
    destroy("cuGraphExecDestroy", ready)
}

/// A graph under capture goes by the handle of its stream.
#[unsafe(no_mangle)]
extern "C" fn cuStreamGetCaptureInfo_v2(
    stream: Handle,
    status: Out<u32>,
    _id: usize,
    graph: Out<Handle>,
    _nodes: usize,
    _count: usize,
) -> Code {
    in_context("cuStreamGetCaptureInfo_v2", |driver| {
        require!(driver.settings.driver_version >= 11030, NOT_SUPPORTED, "it needs CUDA 11.3");
        graph.write(stream);
        give(status, driver.queues.find(stream)?.capture.is_some().into())
    })
}

/// An object has one reference, which moves to a graph under capture or is released.
#[unsafe(no_mangle)]
extern "C" fn cuUserObjectCreate(
    object: Out<Handle>,
    argument: usize,
    destroy: extern "C" fn(usize),
    references: u32,
    flags: u32,
) -> Code {
    in_context("cuUserObjectCreate", |driver| {
        require!((references, flags) == (1, 1), INVALID_VALUE, "that use is not emulated");
        let handle = driver.new_handle();
        driver.user_objects.insert(handle, UserObject { destroy, argument });
        give(object, handle)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphRetainUserObject(
    graph: Handle,
    object: Handle,
    count: u32,
    flags: u32,
) -> Code {
    in_context("cuGraphRetainUserObject", |driver| {
        let Some(graph) = driver.queues.find(graph)?.capture.as_mut() else {
            return Err(violation!(INVALID_VALUE, "the graph is not being captured"));
        };
        require!((count, flags) == (1, 1), INVALID_VALUE, "that use is not emulated");
        graph.objects.push(Arc::new(remove(&mut driver.user_objects, object)?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuUserObjectRelease(object: Handle, _count: u32) -> Code {
    let mut removed = None;
    in_context("cuUserObjectRelease", |driver| {
        remove(&mut driver.user_objects, object).map(|object| removed = Some(object))
    })
}
