//! Several processes on one trace, as under `mpirun`.
//!
//! The first process is the program as usual. For all that it does with a trace, it sends its helpers an order, and
//! they do the same on their rows. Each order opens a line of its own, on which the processes meet until it is done.

use std::collections::{BTreeMap, HashMap};
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::local::{Local, catching_panics};
use super::opening;
use crate::format::Source;
use crate::platform::cache::Cache;
use crate::platform::files::SendablePath;
use crate::platform::peers::{Exchanged, Line, Mailroom, Peers, Post};
use crate::platform::threads::{self, Thread};
use crate::platform::{IN_BROWSER, files, scratch};
use crate::query::{Cost, Request};
use crate::{Error, Progress, Result};

static INSTALLED: OnceLock<Helpers> = OnceLock::new();

/// A trace is known by the number of the line on which it was opened.
#[derive(Serialize, Deserialize)]
pub(super) enum Work {
    Open { path: SendablePath, cache: SendablePath },
    Import { path: SendablePath, output: SendablePath },
    AlignClocks { trace: u64 },
    Ask { trace: u64, request: Box<Request>, is_analysis: bool },
}

impl Work {
    pub fn open(path: &Path, cache: &Path) -> Self {
        Self::Open { path: in_full(path), cache: in_full(cache) }
    }

    pub fn import(path: &Path, output: &Path) -> Self {
        Self::Import { path: in_full(path), output: in_full(output) }
    }

    pub fn ask(trace: u64, request: &Request, cost: Cost) -> Self {
        Self::Ask { trace, request: Box::new(request.clone()), is_analysis: cost == Cost::Analysis }
    }
}

/// A launcher may start the helpers in another folder.
fn in_full(path: &Path) -> SendablePath {
    files::absolute(path).as_deref().unwrap_or(path).into()
}

#[derive(Serialize, Deserialize)]
enum Order {
    Do(Work),
    Stop {
        line: u64,
        abandons: bool,
    },
    Close {
        trace: u64,
    },
    /// Stop all work. A helper still takes letters until it is told to leave, since others may wait to be rid of them.
    Finish,
    Leave,
}

/// The first process's handle on the others, each of which is in [`help`].
#[derive(Clone)]
pub struct Helpers {
    pub(super) mailroom: Arc<Mailroom>,
    /// There is none once they are dismissed.
    orders: Arc<Mutex<Option<Arc<Line>>>>,
}

impl Helpers {
    /// `tell_user` gets a sentence for each kind of work that one process has to do alone.
    pub fn new(post: impl Post + 'static, tell_user: fn(&str)) -> Self {
        let mailroom = Mailroom::new(Box::new(post), tell_user);
        Self { orders: Arc::new(Mutex::new(Some(mailroom.open_line()))), mailroom }
    }

    /// From now on, they share every trace that this process opens.
    pub fn install(&self) {
        INSTALLED.get_or_init(|| self.clone());
    }

    pub(super) fn installed() -> Option<&'static Self> {
        INSTALLED.get().filter(|_| !IN_BROWSER)
    }

    /// Ends their work. Returns what all processes have sent, by the source file that sent it.
    pub fn dismiss(&self) -> BTreeMap<String, Exchanged> {
        let Some(orders) = self.orders.lock().take() else { return BTreeMap::new() };
        send(&orders, &Order::Finish);
        let mut all = self.mailroom.sent();
        for helper in 1..orders.processes() {
            let sent: BTreeMap<String, Exchanged> =
                rmp_serde::from_slice(&orders.receive_at_leisure(helper)).unwrap_or_default();
            for (file, more) in sent {
                let sum = all.entry(file).or_default();
                (sum.messages, sum.bytes) = (sum.messages + more.messages, sum.bytes + more.bytes);
            }
        }
        send(&orders, &Order::Leave);
        all
    }

    /// Has the helpers do `work`, while this process does `own`. That also gets the number of the line.
    pub(super) fn lead<T>(
        &self,
        work: Work,
        progress: &Progress,
        own: impl FnOnce(&Peers, u64) -> Result<T>,
    ) -> Result<T> {
        let line = {
            let orders = self.orders.lock();
            let (orders, line) = (orders.as_ref().ok_or(Error::Cancelled)?, self.mailroom.open_line());
            send(orders, &Order::Do(work));
            line
        };
        take_part(&line, progress, |peers| own(peers, line.number))
            .inspect_err(|_| self.tell(&Order::Stop { line: line.number, abandons: !progress.is_cancelled() }))
    }

    pub(super) fn close(&self, trace: u64) {
        self.tell(&Order::Close { trace });
    }

    fn tell(&self, order: &Order) {
        self.orders.lock().iter().for_each(|orders| send(orders, order));
    }
}

fn send(orders: &Line, order: &Order) {
    orders.send_to_others(rmp_serde::to_vec_named(order).unwrap_or_default(), Location::caller());
}

fn take_part<T>(line: &Arc<Line>, progress: &Progress, work: impl FnOnce(&Peers) -> Result<T>) -> Result<T> {
    catching_panics(|| work(&Peers::on(Arc::clone(line), progress.stop()))).inspect_err(|error| line.fail(error))
}

/// Works for the first process, until that [dismisses](Helpers::dismiss) its helpers. It is the first that reports errors.
pub fn help(post: impl Post + 'static) {
    let mailroom = Mailroom::new(Box::new(post), |_| {});
    scratch::choose_local_folder();
    let (orders, mut helper) = (mailroom.open_line(), Helper::default());
    loop {
        let order = rmp_serde::from_slice(&orders.receive_at_leisure(Peers::FIRST));
        helper.running.retain(|_, (thread, _)| !thread.is_finished());
        match order {
            Ok(Order::Do(work)) => helper.start(work, mailroom.open_line()),
            Err(cause) => mailroom.open_line().fail(&Error::Fault(cause.to_string())),
            Ok(Order::Stop { line, abandons }) => {
                let progress = helper.running.get(&line).and_then(|(_, progress)| progress.upgrade());
                progress.inspect(|progress| if abandons { progress.abandon() } else { progress.cancel() });
            }
            Ok(Order::Close { trace }) => _ = helper.traces.remove(&trace),
            Ok(Order::Finish) => {
                helper.running.values().filter_map(|(_, it)| it.upgrade()).for_each(|progress| progress.cancel());
                orders.sort_until(|| helper.running.values().all(|(thread, _)| thread.is_finished()));
                let sent = rmp_serde::to_vec(&mailroom.sent()).unwrap_or_default();
                orders.send(vec![(Peers::FIRST, sent)], Location::caller());
            }
            Ok(Order::Leave) => return,
        }
    }
}

/// The first process may ask about a trace a moment before a helper has finished opening it.
type Opened = Arc<OnceLock<Option<Local>>>;

#[derive(Default)]
struct Helper {
    traces: HashMap<u64, Opened>,
    /// By line.
    running: HashMap<u64, (Thread, Weak<Progress>)>,
}

impl Helper {
    fn start(&mut self, work: Work, line: Arc<Line>) {
        let (opened, progress) = (Opened::default(), Arc::new(Progress::default()));
        let trace = match work {
            Work::AlignClocks { trace } | Work::Ask { trace, .. } => self.traces.get(&trace).cloned(),
            Work::Open { .. } | Work::Import { .. } => None,
        };
        if matches!(work, Work::Open { .. } | Work::AlignClocks { .. }) {
            self.traces.insert(line.number, Arc::clone(&opened));
        }
        let (own_line, watched) = (Arc::clone(&line), Arc::downgrade(&progress));
        let run = move || {
            let trace = trace.as_ref().and_then(|trace| trace.wait().as_ref());
            opened.get_or_init(|| {
                take_part(&own_line, &progress, |peers| carry_out(work, trace, peers, &progress)).ok()?
            });
        };
        match threads::spawn(run) {
            Ok(thread) => _ = self.running.insert(line.number, (thread, watched)),
            Err(cause) => line.fail(&Error::Fault(cause.to_string())),
        }
    }
}

/// Returns the trace that the work opens, if any.
fn carry_out(work: Work, trace: Option<&Local>, peers: &Peers, progress: &Progress) -> Result<Option<Local>> {
    let trace = || trace.ok_or_else(|| Error::BadQuery("the trace is not open".to_owned()));
    match work {
        Work::Open { path, cache } => {
            Local::open(Source::locate(path.as_ref())?, &Cache::at(PathBuf::from(&cache)), peers, progress).map(Some)
        }
        Work::Import { path, output } => {
            opening::write_portable(&Source::locate(path.as_ref())?, output.as_ref(), peers, progress).map(|()| None)
        }
        Work::AlignClocks { .. } => trace()?.with_aligned_clocks(peers, progress).map(Some),
        Work::Ask { request, is_analysis, .. } => {
            let engine = &trace()?.engine;
            let run = || request.run(&engine.context(peers, progress)).map(|_| None);
            if is_analysis { threads::in_own_pool(run) } else { run() }
        }
    }
}
