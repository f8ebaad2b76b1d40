//! The programs that the library finds itself in.

use crate::case::{assert_fails, assert_invalid, in_fork};
use crate::paths::check::{check, distances};
use crate::paths::{BLOCKED, Weights};
use crate::rig::{Layout, Memory, Rig, Target};
use crate::{add, mean};
use ferrokern::{Backend, Context, ErrorKind, MatMut};
use ferrokern_test_support::Graph;
use ferrokern_test_support::driver::{self, Current, ForeignStream};
use ferrokern_test_support::paths::{Answer, Tolerance};
use std::ptr::{null, null_mut};
use std::{env, mem, thread};

cases! {
    InNewProcess: fork_before_first_use;
    InNewProcess: fork_after_first_use;
    InNewProcess: signal_handlers_are_left_alone;
    InNewProcess: environment_sets_the_default;
    OnHost: threads_share_a_context_and_fail_apart;
    OnHost: from_the_callers_own_thread_pool;
    OnDevice: current_context_is_left_alone;
    OnDevice: objects_outlive_their_context_and_thread;
}

/// Each operation, at a size that takes several threads.
pub fn use_everything(rig: &Rig) {
    add::check::<f32>(rig, rig.sized(300_000, 3_000_000), [0; 3], 1);
    mean::check::<u16>(rig, Layout::padded(300, 301, 0, 3), 2);
    distances(rig, &Weights::Small.graph::<i32>(BLOCKED, 3.0, 3), Tolerance::EXACT);
}

fn fork_before_first_use(rig: &Rig) {
    let unused = Context::builder().backend(Backend::Auto).build().unwrap();
    in_fork(|| use_everything(rig));
    in_fork(|| assert!(rig.target == Target::Cpu || unused.device().is_ok()));
    use_everything(rig);
}

fn fork_after_first_use(rig: &Rig) {
    use_everything(rig);
    let cpu = Rig::new(Target::Cpu, Memory::Host);
    use_everything(&cpu);
    let inherited = (rig.target != Target::Cpu).then(|| (rig.stream(), rig.buffer(&[1])));
    in_fork(|| {
        use_everything(&cpu);
        if inherited.is_some() {
            let mut sum = [1];
            assert_fails(rig.context().add_assign(&mut sum, &[2]), ErrorKind::Unavailable, "fork");
            assert_eq!(sum, [1]);
        }
        // SAFETY: the child exits without dropping the originals.
        drop(unsafe { (std::ptr::read(&inherited), std::ptr::read(&cpu), std::ptr::read(rig)) });
    });
    use_everything(rig);
}

fn signal_handlers_are_left_alone(rig: &Rig) {
    extern "C" fn handler(_: i32) {}
    // SAFETY: the handler does nothing, and all zeros is a `sigaction`.
    let handlers = || unsafe {
        let of = |signal| {
            let (mut action, mut mask) = mem::zeroed::<(libc::sigaction, libc::sigset_t)>();
            libc::sigaction(signal, null(), &mut action);
            libc::pthread_sigmask(libc::SIG_BLOCK, null_mut(), &mut mask);
            (action.sa_sigaction, libc::sigismember(&mask, signal))
        };
        (1..32).map(of).collect::<Vec<_>>()
    };
    for signal in [libc::SIGINT, libc::SIGPIPE, libc::SIGFPE, libc::SIGUSR1] {
        // SAFETY: as above.
        unsafe { libc::signal(signal, handler as *const () as libc::sighandler_t) };
    }
    let before = handlers();
    use_everything(rig);
    assert_eq!(handlers(), before);
}

fn environment_sets_the_default(rig: &Rig) {
    let backend_with = |value: &str, builder: ferrokern::ContextBuilder| {
        // SAFETY: no other thread of this process reads the environment.
        unsafe { env::set_var("FERROKERN_BACKEND", value) };
        let report = builder.build()?.floyd_warshall(MatMut::new(&mut [1; 4], 2, 2)?)?;
        Ok(report.backend())
    };
    assert_invalid(backend_with("gpu", Context::builder()), "FERROKERN_BACKEND");
    assert_eq!(backend_with("", Context::builder()).unwrap(), Backend::Cpu);
    assert_eq!(
        backend_with("cuda", Context::builder().backend(Backend::Cpu)).unwrap(),
        Backend::Cpu
    );
    let loosely_typed = format!("{} ", rig.backend()).to_uppercase();
    assert_eq!(backend_with(&loosely_typed, Context::builder()).unwrap(), rig.backend());
}

fn threads_share_a_context_and_fail_apart(rig: &Rig) {
    let work = |n: usize| {
        add::check::<i64>(rig, 1000 * n, [0; 3], n as u64);
        let mut graph = Graph::<f32>::ring(n, 1.0);
        graph.set(n - 1, 0, [1.0, f64::NAN, -100.0][n % 3]);
        let solved = matches!(check(rig, &graph, Tolerance::EXACT), Answer::Distances(_));
        assert_eq!(solved, n.is_multiple_of(3));
    };
    thread::scope(|scope| (2..66).for_each(|n| _ = scope.spawn(move || work(n))));
}

/// A worker that waits for the library takes up other tasks, which call the library again.
fn from_the_callers_own_thread_pool(rig: &Rig) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    pool.scope(|scope| (0..6).for_each(|_| scope.spawn(|_| use_everything(rig))));
}

fn current_context_is_left_alone(rig: &Rig) {
    let assert_stays = |current| {
        for memory in [Memory::Host, Memory::Device] {
            use_everything(&Rig::new(rig.target, memory));
            assert_eq!(driver::current_context(), current);
        }
    };
    assert_stays(null_mut());
    assert_stays(Current::separate().as_raw());
    let primary = Current::primary();
    let _stream_that_must_survive = ForeignStream::non_blocking();
    assert_stays(primary.as_raw());
}

fn objects_outlive_their_context_and_thread(rig: &Rig) {
    let make = || {
        let own = Rig::new(rig.target, Memory::Device);
        (own.stream(), own.buffer(&[1, 2]), own.buffer(&[10, 20]))
    };
    let (stream, mut sums, terms) = thread::scope(|scope| scope.spawn(make).join().unwrap());
    stream.add_assign(&mut sums, &terms).unwrap();
    // Another context on the same GPU can use them too.
    stream.synchronize().unwrap();
    assert_eq!(rig.stream().to_vec(&sums).unwrap(), [11, 22]);
    thread::spawn(move || drop((stream, sums, terms))).join().unwrap();
}
