//! Puts the work of several threads back in order.
//!
//! A thread that is early leaves its item here and goes on, and the thread that brings the item whose
//! turn it is uses all that follow it too. So one slow thread does not put the others to sleep.

use super::MIB;
use crate::error::{Error, Result};
use crate::threads::lock;
use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, PoisonError};

/// How far the threads may get ahead of the slowest.
const MOST_WAITING_BYTES: usize = 4 * MIB;

pub struct Queue<T> {
    state: Mutex<State<T>>,
    has_room: Condvar,
}

struct State<T> {
    /// The items by their turns, with their sizes.
    waiting: BTreeMap<usize, (T, usize)>,
    waiting_bytes: usize,
    /// It moves on only once its item has been used, so no two are used at once.
    turn: usize,
    failure: Option<Error>,
    has_stopped: bool,
}

/// Sees to it that not even a panic leaves other threads waiting.
struct Feeder<'a, T>(&'a Queue<T>);

impl<T> Drop for Feeder<'_, T> {
    fn drop(&mut self) {
        lock(&self.0.state).has_stopped |= std::thread::panicking();
        self.0.has_room.notify_all();
    }
}

impl<T> Queue<T> {
    pub fn new() -> Self {
        let waiting = BTreeMap::new();
        let state = State { waiting, waiting_bytes: 0, turn: 0, failure: None, has_stopped: false };
        Self { state: Mutex::new(state), has_room: Condvar::new() }
    }

    /// Calls `step`, which adds an item, whenever there is room, until it returns false.
    pub fn feed(&self, step: impl Fn() -> bool) {
        let _feeder = Feeder(self);
        while self.wait_for_room() && step() {}
    }

    fn wait_for_room(&self) -> bool {
        let is_full = |it: &mut State<T>| it.waiting_bytes > MOST_WAITING_BYTES && !it.has_stopped;
        let state = self.has_room.wait_while(lock(&self.state), is_full);
        !state.unwrap_or_else(PoisonError::into_inner).has_stopped
    }

    /// Gives `take` the items whose turn has come. Returns false once one of them has failed.
    pub fn add(&self, turn: usize, bytes: usize, item: T, take: impl Fn(T) -> Result<()>) -> bool {
        let mut state = lock(&self.state);
        state.waiting.insert(turn, (item, bytes));
        state.waiting_bytes += bytes;
        while let State { waiting, turn, has_stopped: false, .. } = &mut *state
            && let Some((item, bytes)) = waiting.remove(turn)
        {
            drop(state);
            let failure = take(item).err();
            state = lock(&self.state);
            state.turn += 1;
            state.waiting_bytes -= bytes;
            state.has_stopped |= failure.is_some();
            state.failure = failure;
            self.has_room.notify_all();
        }
        !state.has_stopped
    }

    /// The first failure, in the order of the turns.
    pub fn outcome(&self) -> Result<()> {
        lock(&self.state).failure.take().map_or(Ok(()), Err)
    }
}
