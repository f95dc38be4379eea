//! Streams. Work runs as late as CUDA allows, which is when something waits for it, so a program that forgets
//! to wait sees stale data every time.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::thread::ThreadId;
use std::time::Instant;

use crate::counts::WAITS;
use crate::driver::{Driver, Handle};
use crate::error::{Error, Result};

const LEGACY: Handle = 1;
const PER_THREAD: Handle = 2;

// Beyond either limit, a stream's oldest work runs without being waited for.
const MAX_QUEUED_WORK: u64 = 4096;
const MAX_QUEUED_BYTES: usize = 256 << 20;

/// The point in a stream after its first `count` pieces of work.
#[derive(Clone, Copy)]
pub struct Mark {
    stream: Handle,
    count: u64,
}

enum Work {
    Wait(Mark),
    /// An action, and the host memory that it holds until it has run.
    Run(Box<dyn FnOnce() -> Result + Send>, usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Legacy,
    PerThread(ThreadId),
    Blocking,
    NonBlocking,
}

pub struct Stream {
    pub gpu: usize,
    kind: Kind,
    queue: VecDeque<Work>,
    finished: u64,
    /// A destroyed stream stays until its work has run.
    destroyed: bool,
}

pub struct Event {
    pub gpu: usize,
    pub timed: bool,
    /// Where it was last recorded, and when the stream got there.
    pub record: Option<(Mark, Arc<OnceLock<Instant>>)>,
}

/// The host memory that queued work holds.
#[derive(Default)]
pub struct Backlog(usize);

impl Driver {
    pub fn create_stream(&mut self, gpu: usize, kind: Kind) -> Handle {
        let handle = self.new_handle();
        self.streams
            .insert(handle, Stream { gpu, kind, queue: VecDeque::new(), finished: 0, destroyed: false });
        self.gpus[gpu].barriers.clone().into_iter().for_each(|mark| self.wait(handle, mark));
        handle
    }

    pub fn destroy_stream(&mut self, handle: Handle) -> Result {
        let stream = self.streams.get_mut(&handle).filter(|stream| !stream.destroyed);
        stream.ok_or(Error::InvalidHandle)?.destroyed = true;
        self.streams.retain(|_, stream| !(stream.destroyed && stream.queue.is_empty()));
        Ok(())
    }

    /// The stream that a caller's handle means. It must belong to the current context.
    pub fn stream(&mut self, handle: Handle) -> Result<Handle> {
        let gpu = self.current()?;
        let kind = match handle {
            0 | LEGACY => Kind::Legacy,
            PER_THREAD => Kind::PerThread(std::thread::current().id()),
            _ => {
                let stream = self.streams.get(&handle).filter(|stream| !stream.destroyed);
                return self
                    .require_current(stream.ok_or(Error::InvalidHandle)?.gpu, "stream")
                    .map(|()| handle);
            }
        };
        let known = self.streams.iter().find(|(_, stream)| (stream.gpu, stream.kind) == (gpu, kind));
        Ok(known.map(|(&handle, _)| handle).unwrap_or_else(|| self.create_stream(gpu, kind)))
    }

    /// The point after all the work given to a stream so far.
    pub fn end(&self, stream: Handle) -> Mark {
        Mark { stream, count: self.streams[&stream].finished + self.streams[&stream].queue.len() as u64 }
    }

    pub fn reached(&self, mark: Mark) -> bool {
        self.streams.get(&mark.stream).is_none_or(|stream| stream.finished >= mark.count)
    }

    fn push(&mut self, stream: Handle, work: Work) {
        self.streams.get_mut(&stream).expect("a checked stream").queue.push_back(work);
    }

    pub fn wait(&mut self, stream: Handle, mark: Mark) {
        if !self.reached(mark) {
            self.push(stream, Work::Wait(mark));
        }
    }

    /// Makes the legacy stream wait for the blocking streams of its context, or one of them for it.
    pub fn order_with_legacy(&mut self, handle: Handle) {
        let Stream { gpu, kind, .. } = self.streams[&handle];
        let tied = |other: Kind| {
            ![kind, other].contains(&Kind::NonBlocking) && (kind == Kind::Legacy) != (other == Kind::Legacy)
        };
        let others = self.streams.iter().filter(|(_, other)| other.gpu == gpu && tied(other.kind));
        for mark in others.map(|(&other, _)| self.end(other)).collect::<Vec<_>>() {
            self.wait(handle, mark);
        }
    }

    /// Queues an action that holds `bytes` of host memory. If it fails, it ruins the context.
    pub fn enqueue(
        &mut self,
        stream: Handle,
        bytes: usize,
        action: impl FnOnce() -> Result + Send + 'static,
    ) {
        self.order_with_legacy(stream);
        self.push(stream, Work::Run(Box::new(action), bytes));
        self.backlog.0 += bytes;
        let end = self.end(stream);
        self.run_to(Mark { stream, count: end.count.saturating_sub(MAX_QUEUED_WORK) });
        while self.backlog.0 > MAX_QUEUED_BYTES && !self.reached(end) {
            self.step(stream);
        }
    }

    /// Runs the oldest work of a stream. A wait is always for work queued before it, so this cannot cycle.
    fn step(&mut self, handle: Handle) {
        let stream = self.streams.get_mut(&handle).expect("a stream with work");
        let (gpu, work) = (stream.gpu, stream.queue.pop_front().expect("a stream with work"));
        stream.finished += 1;
        match work {
            Work::Wait(mark) => self.run_to(mark),
            Work::Run(action, bytes) => {
                self.backlog.0 -= bytes;
                self.gpus[gpu].fault = self.healthy(gpu).and_then(|()| action()).err();
            }
        }
    }

    fn run_to(&mut self, mark: Mark) {
        while !self.reached(mark) {
            self.step(mark.stream);
        }
    }

    /// Waits on the host for a point in one of the streams of `gpu`.
    pub fn finish(&mut self, gpu: usize, mark: Mark) -> Result {
        WAITS.set(WAITS.get() + 1);
        self.run_to(mark);
        self.release_idle_memory(gpu);
        self.healthy(gpu)
    }

    pub fn synchronize_stream(&mut self, stream: Handle) -> Result {
        self.order_with_legacy(stream);
        self.finish(self.streams[&stream].gpu, self.end(stream))
    }

    /// The point after all the work given so far to each stream of a GPU.
    pub fn ends(&self, gpu: usize) -> Vec<Mark> {
        // The newest stream goes first, since the order of creation is the one a faulty program most likely expects.
        let streams = self.streams.iter().rev().filter(|(_, stream)| stream.gpu == gpu);
        streams.map(|(&stream, _)| self.end(stream)).collect()
    }

    /// Makes every stream of a GPU wait for `mark`, with those that are yet to be created.
    pub fn wait_everywhere(&mut self, gpu: usize, mark: Mark) {
        self.ends(gpu).into_iter().for_each(|end| self.wait(end.stream, mark));
        let mut barriers = std::mem::take(&mut self.gpus[gpu].barriers);
        barriers.retain(|&earlier| !self.reached(earlier));
        self.gpus[gpu].barriers = [barriers, vec![mark]].concat();
    }

    pub fn synchronize(&mut self, gpu: usize) -> Result {
        WAITS.set(WAITS.get() + 1);
        for mark in self.ends(gpu) {
            self.run_to(mark);
        }
        self.release_idle_memory(gpu);
        self.healthy(gpu)
    }

    /// Says whether a point has been reached. If not, it runs one piece of work, so that polling comes to an end.
    pub fn poll(&mut self, gpu: usize, mark: Mark) -> Result {
        self.healthy(gpu)?;
        if self.reached(mark) {
            return Ok(());
        }
        self.step(mark.stream);
        Err(Error::NotReady)
    }
}
