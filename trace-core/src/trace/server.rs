//! The host's end of a remote trace: carries out each call on a thread of its own, so that none waits for another.

use std::collections::HashMap;
use std::io::{self, BufRead, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use crate::platform::files;
use crate::platform::threads::{self, Thread};
use crate::query::{Answer, Cost, Request};
use crate::remote::frame;
use crate::remote::packed::{PackedSketch, PackedTimeline};
use crate::remote::protocol::{self, Call, Failure, Id, Reply, Status};
use crate::{Error, Helpers, Progress, Result, Trace};

/// How often progress is reported.
const TICK: Duration = Duration::from_millis(100);

/// A sketch, and a look at the trace's files, cost more, and come once in so many ticks.
const SLOW_TICKS: u64 = 10;

/// Answers [`Trace::open_remote`] until `input` ends. What it has started is then cancelled, and leaves no partial file.
pub fn serve(input: impl BufRead, output: impl Write + Send + 'static) -> io::Result<()> {
    let outbox = Outbox::new(output);
    outbox.write(protocol::greeting().as_bytes())?;
    Server { outbox, traces: HashMap::new(), writers: Vec::new() }.run(input)
}

struct Server {
    outbox: Outbox,
    traces: HashMap<Id, Arc<Served>>,
    /// The threads that write files, which must not be cut off.
    writers: Vec<Thread>,
}

/// A trace that is open, or is being opened.
struct Served {
    opening: Progress,
    trace: OnceLock<Arc<Trace>>,
    /// The queries that run, by the numbers of their calls.
    asking: Mutex<HashMap<Id, Weak<Progress>>>,
}

impl Served {
    fn cancel(&self) {
        self.opening.cancel();
        self.asking.lock().values().filter_map(Weak::upgrade).for_each(|query| query.cancel());
    }
}

impl Server {
    fn run(mut self, input: impl BufRead) -> io::Result<()> {
        let outcome = self.take_all(input);
        // `mpirun` ends the input when a helper dies. The client must then hear of that, and not of a cancelled call.
        self.outbox.close();
        outcome
    }

    fn take_all(&mut self, mut input: impl BufRead) -> io::Result<()> {
        while let Some((id, call)) = frame::read(&mut input)? {
            self.take(id, call)?;
        }
        Ok(())
    }

    fn take(&mut self, id: Id, call: Call) -> io::Result<()> {
        self.writers.retain(|thread| !thread.is_finished());
        match call {
            Call::Open { path, sketches } => {
                let progress = if sketches { Progress::sketching() } else { Progress::default() };
                self.open(id, progress, move |progress| Trace::open(&from_home(path.as_ref()), progress))?;
            }
            Call::AlignClocks { trace } => {
                let trace = self.trace(trace);
                self.open(id, Progress::default(), move |progress| trace?.with_aligned_clocks(progress))?;
            }
            Call::Ask { trace, request } => {
                let request = request.unpack();
                let (progress, writes) = (Arc::new(Progress::default()), request.cost(true) == Cost::File);
                if let Some(served) = self.traces.get(&trace).filter(|_| !writes) {
                    let mut asking = served.asking.lock();
                    asking.retain(|_, query| query.strong_count() > 0);
                    asking.insert(id, Arc::downgrade(&progress));
                }
                let trace = self.trace(trace);
                let thread = self.outbox.reply_later(id, move || answer(&*trace?, request, &progress))?;
                self.writers.extend(writes.then_some(thread));
            }
            Call::Stop { ask, abandons } => {
                let query = self.traces.values().find_map(|served| served.asking.lock().get(&ask)?.upgrade());
                query.inspect(|query| if abandons { query.abandon() } else { query.cancel() });
            }
            Call::Close { trace } => self.traces.remove(&trace).into_iter().for_each(|it| it.cancel()),
        }
        Ok(())
    }

    fn trace(&self, id: Id) -> Result<Arc<Trace>> {
        let trace = self.traces.get(&id).and_then(|served| served.trace.get().cloned());
        trace.ok_or_else(|| Error::BadQuery("the trace is not open".to_owned()))
    }

    fn open(
        &mut self,
        id: Id,
        opening: Progress,
        open: impl FnOnce(&Progress) -> Result<Trace> + Send + 'static,
    ) -> io::Result<()> {
        let (served, outbox) =
            (Arc::new(Served { opening, trace: OnceLock::new(), asking: Mutex::default() }), self.outbox.clone());
        self.traces.insert(id, Arc::clone(&served));
        self.writers.push(self.outbox.reply_later(id, move || {
            let trace = Arc::new(outbox.report_opening(id, &served.opening, open)?);
            let watched = Arc::downgrade(served.trace.get_or_init(|| Arc::clone(&trace)));
            // Without this thread, the client only lacks progress.
            let _ = threads::spawn(move || outbox.report_status(id, &watched));
            let path = files::absolute(trace.path()).and_then(|path| path.into_os_string().into_string().ok());
            Ok(Reply::Opened { path, outline: Box::new((**trace.outline()).clone()), store_bytes: trace.store_bytes() })
        })?);
        Ok(())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.traces.values().for_each(|served| served.cancel());
        self.writers.drain(..).for_each(|thread| drop(thread.join()));
    }
}

fn answer(trace: &Trace, mut request: Request, progress: &Progress) -> Result<Reply> {
    if let Request::SavePart(query) = &mut request {
        query.output = from_home(&query.output);
        // The client cannot see the file, so its user has not been asked.
        if files::kind(&query.output).is_ok() {
            return Err(Error::bad_input(&query.output, "there is such a file already; choose another name"));
        }
    }
    let run = || trace.answer(&request, progress);
    let answer = if trace.cost(&request) == Cost::Analysis { threads::in_own_pool(run) } else { run() };
    Ok(match answer? {
        Answer::Timeline(timeline) => Reply::Timeline(PackedTimeline::new(timeline)),
        other => Reply::Answer(Box::new(other)),
    })
}

/// No shell has seen the path, so `~` is still in it. `HOST:` alone is the folder that `ssh` starts in.
fn from_home(path: &Path) -> PathBuf {
    match path.strip_prefix("~").ok().zip(files::home_folder()) {
        Some((rest, home)) => home.join(rest),
        None if path.as_os_str().is_empty() => ".".into(),
        None => path.to_owned(),
    }
}

#[derive(Clone)]
struct Outbox {
    output: Arc<Mutex<Box<dyn Write + Send>>>,
    /// How many sentences about unshared work the client has had.
    unshared_sent: Arc<Mutex<usize>>,
}

impl Outbox {
    fn new(output: impl Write + Send + 'static) -> Self {
        Self { output: Arc::new(Mutex::new(Box::new(output))), unshared_sent: Arc::default() }
    }

    fn close(&self) {
        *self.output.lock() = Box::new(io::sink());
    }

    fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let mut output = self.output.lock();
        output.write_all(bytes).and_then(|()| output.flush())
    }

    /// Word of unshared work goes first, since a command may end as soon as it has its reply.
    fn send(&self, id: Id, reply: &Reply) {
        if let Some(helpers) = Helpers::installed() {
            let mut sent = self.unshared_sent.lock();
            for sentence in helpers.mailroom.unshared().into_iter().skip(*sent) {
                self.send_frame(0, &Reply::Unshared(sentence));
                *sent += 1;
            }
        }
        self.send_frame(id, reply);
    }

    /// If the client is gone, the end of the input stops the server.
    fn send_frame(&self, id: Id, reply: &Reply) {
        let too_large = |cause: io::Error| Reply::Failed(Failure::Other(format!("{cause}; ask for less at a time")));
        let frame = frame::encode(&(id, reply)).or_else(|cause| frame::encode(&(id, too_large(cause))));
        let _ = frame.and_then(|frame| self.write(&frame));
    }

    /// Even a panic is replied to, or the client would wait for ever.
    fn reply_later(&self, id: Id, work: impl FnOnce() -> Result<Reply> + Send + 'static) -> io::Result<Thread> {
        let outbox = self.clone();
        threads::spawn(move || {
            let reply = match panic::catch_unwind(AssertUnwindSafe(work)) {
                Ok(outcome) => outcome.unwrap_or_else(|error| Reply::Failed(error.into())),
                Err(_) => Reply::Failed(Failure::Other("the request failed through a fault in Weft".to_owned())),
            };
            outbox.send(id, &reply);
        })
    }

    fn report_opening<T>(&self, id: Id, progress: &Progress, open: impl FnOnce(&Progress) -> T) -> T {
        let report = |tick: u64| {
            let sketch = (tick % SLOW_TICKS == SLOW_TICKS / 2).then(|| progress.sketch()).flatten();
            self.send(id, &Reply::Opening { bytes: progress.bytes(), sketch: sketch.as_ref().map(PackedSketch::new) });
        };
        threads::with_ticks(TICK, report, || open(progress))
    }

    /// Only changes are sent, so an idle connection is silent.
    fn report_status(&self, id: Id, trace: &Weak<Trace>) {
        let mut told = Status::default();
        for tick in 1.. {
            threads::sleep(TICK);
            let Some(trace) = trace.upgrade() else { break };
            let has_changed = told.has_changed || (tick % SLOW_TICKS == 0 && trace.watch().has_changed());
            let status = Status { analysis: trace.analysis_progress().bytes(), has_changed };
            if std::mem::replace(&mut told, status) != status {
                self.send(id, &Reply::Status(status));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufReader, PipeReader};

    use super::*;
    use crate::query::TopologyQuery;
    use crate::remote::packed::PackedRequest;

    fn server() -> (Server, BufReader<PipeReader>) {
        let (replies, output) = io::pipe().unwrap();
        let outbox = Outbox::new(output);
        (Server { outbox, traces: HashMap::new(), writers: Vec::new() }, BufReader::new(replies))
    }

    fn replies(pipe: &mut BufReader<PipeReader>) -> impl Iterator<Item = (Id, Reply)> {
        std::iter::from_fn(|| frame::read(pipe).unwrap())
    }

    fn endless_import(progress: &Progress) -> Result<Trace> {
        progress.start_sketch(1_000, 2);
        loop {
            progress.check()?;
            threads::sleep(Duration::from_millis(1));
        }
    }

    #[test]
    fn a_long_call_sends_sketches_holds_up_no_other_and_stops_when_it_is_closed() {
        let (mut server, mut pipe) = server();
        server.open(1, Progress::sketching(), endless_import).unwrap();
        assert!(replies(&mut pipe).any(|reply| matches!(reply, (1, Reply::Opening { sketch: Some(_), .. }))));
        server.take(2, Call::Ask { trace: 9, request: Box::new(PackedRequest::new(TopologyQuery.into())) }).unwrap();
        assert!(replies(&mut pipe).any(|reply| matches!(reply, (2, Reply::Failed(Failure::BadQuery(_))))));
        server.take(0, Call::Close { trace: 1 }).unwrap();
        assert!(replies(&mut pipe).any(|reply| matches!(reply, (1, Reply::Failed(Failure::Cancelled)))));
    }

    #[test]
    fn a_panic_is_replied_to_and_the_end_cancels_an_import() {
        let (mut server, mut pipe) = server();
        server.open(1, Progress::default(), |_| panic!("a fault")).unwrap();
        assert!(replies(&mut pipe).any(|reply| matches!(reply, (1, Reply::Failed(Failure::Other(_))))));
        server.open(2, Progress::default(), endless_import).unwrap();
        drop(server);
        assert!(matches!(replies(&mut pipe).last(), Some((2, Reply::Failed(Failure::Cancelled)))));
    }

    #[test]
    fn a_call_that_the_end_of_the_input_cancels_gets_no_reply() {
        // The second input breaks off within a frame.
        for input in [&[][..], &[9, 0, 0, 0, 1]] {
            let (mut server, mut pipe) = server();
            server.open(1, Progress::default(), endless_import).unwrap();
            let _ = server.run(input);
            assert!(replies(&mut pipe).all(|reply| matches!(reply, (1, Reply::Opening { .. }))));
        }
    }
}
