//! Gives columns the heap up to an allowance, and past it mapped files without a name. The system writes those out
//! when memory is short, where it would kill a process for its heap, and removes them however the process ends.

use std::alloc::Layout;
use std::collections::BTreeMap;
use std::io;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use allocator_api2::alloc::{AllocError, Allocator, Global};
use memmap2::MmapRaw;
use parking_lot::Mutex;

use crate::platform::IN_BROWSER;

/// Columns that are kept leave the heap at the first of these, and any at the second. The rest of 1 GB is for all else.
const KEPT_HEAP_BYTES: usize = 320 << 20;
const MOST_HEAP_BYTES: usize = 512 << 20;

/// Smaller columns stay on the heap, and are not counted.
const LEAST_BYTES: usize = 1 << 10;

/// Columns of up to a sixteenth of this share a file, since a process can have only some 65,000 mappings.
const SHARED_FILE_BYTES: usize = 32 << 20;
const ALIGNMENT: usize = 64;

static HEAP_BYTES: AtomicUsize = AtomicUsize::new(0);
static FILES: Mutex<Files> = Mutex::new(Files { by_address: BTreeMap::new(), filling: None });

/// Set when no file could be made, until one is removed. The heap then takes everything.
static IS_DISK_FULL: AtomicBool = AtomicBool::new(false);

struct Files {
    by_address: BTreeMap<usize, ScratchFile>,
    /// The shared file that new columns go to.
    filling: Option<usize>,
}

/// Its room is handed out from the start, and comes back when the last column in it is gone.
struct ScratchFile {
    map: MmapRaw,
    used: usize,
    columns: usize,
}

impl ScratchFile {
    /// A browser's files are on the heap too.
    #[cfg(target_arch = "wasm32")]
    fn create(_: usize) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn create(bytes: usize) -> io::Result<Self> {
        use std::io::Write;

        let mut file = crate::platform::scratch::file()?;
        // A full disk must fail here. A mapped page that it has no room for would kill the process.
        let zeros = vec![0; 1 << 20];
        (0..bytes.div_ceil(zeros.len())).try_for_each(|_| file.write_all(&zeros))?;
        Ok(Self { map: MmapRaw::map_raw(&file)?, used: 0, columns: 0 })
    }

    fn take(&mut self, bytes: usize) -> Option<NonNull<u8>> {
        let start = (self.map.len() - self.used >= bytes).then(|| self.map.as_mut_ptr().wrapping_add(self.used))?;
        (self.used, self.columns) = (self.used + bytes, self.columns + 1);
        NonNull::new(start)
    }
}

impl Files {
    /// Where the file that has `address` starts.
    fn holding(&self, address: usize) -> Option<usize> {
        let (&start, file) = self.by_address.range(..=address).next_back()?;
        (address < start + file.map.len()).then_some(start)
    }

    fn take_shared(&mut self, bytes: usize) -> Option<NonNull<u8>> {
        self.by_address.get_mut(&self.filling?)?.take(bytes)
    }
}

fn take(bytes: usize) -> Option<NonNull<u8>> {
    let (bytes, is_small) = (bytes.next_multiple_of(ALIGNMENT), bytes <= SHARED_FILE_BYTES / 16);
    // Others wait for a new shared file, or each would make one.
    let mut shared = is_small.then(|| FILES.lock());
    if let Some(start) = shared.as_mut().and_then(|files| files.take_shared(bytes)) {
        return Some(start);
    }
    if IS_DISK_FULL.load(Relaxed) {
        return None;
    }
    let file = ScratchFile::create(if is_small { SHARED_FILE_BYTES } else { bytes });
    let mut file = file.inspect_err(|_| IS_DISK_FULL.store(true, Relaxed)).ok()?;
    let (start, mut files) = (file.take(bytes)?, shared.unwrap_or_else(|| FILES.lock()));
    files.by_address.insert(start.addr().get(), file);
    files.filling = is_small.then_some(start.addr().get()).or(files.filling);
    Some(start)
}

/// Returns whether the column was in a file.
fn give_back(address: usize) -> bool {
    let mut files = FILES.lock();
    let Some(start) = files.holding(address) else { return false };
    let is_filling = files.filling == Some(start);
    let Some(file) = files.by_address.get_mut(&start) else { return false };
    file.columns -= 1;
    if file.columns == 0 && is_filling {
        file.used = 0;
    } else if file.columns == 0 {
        let removed = files.by_address.remove(&start);
        drop((files, removed));
        IS_DISK_FULL.store(false, Relaxed);
    }
    true
}

pub fn holds(address: usize, bytes: usize) -> bool {
    bytes >= LEAST_BYTES && FILES.lock().holding(address).is_some()
}

pub fn is_place_to_keep(bytes: usize) -> bool {
    !IN_BROWSER && bytes >= LEAST_BYTES && HEAP_BYTES.load(Relaxed) > KEPT_HEAP_BYTES
}

/// Where a column asks for room. Either falls back on the heap.
#[derive(Clone, Copy, Debug)]
pub enum Home {
    Anywhere,
    Scratch,
}

impl Home {
    fn wants_file(self, layout: Layout) -> bool {
        let is_needed = || matches!(self, Self::Scratch) || HEAP_BYTES.load(Relaxed) + layout.size() > MOST_HEAP_BYTES;
        !IN_BROWSER && layout.size() >= LEAST_BYTES && layout.align() <= ALIGNMENT && is_needed()
    }
}

fn counted(layout: Layout) -> usize {
    if layout.size() >= LEAST_BYTES { layout.size() } else { 0 }
}

#[expect(unsafe_code)]
// SAFETY: a block is either the heap's, or an aligned part of a mapping that no other block overlaps and that stays
// until all its blocks are given back. The file has no name, so nothing else can change it.
unsafe impl Allocator for Home {
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        match self.wants_file(layout).then(|| take(layout.size())).flatten() {
            Some(start) => Ok(NonNull::slice_from_raw_parts(start, layout.size())),
            None => Global.allocate(layout).inspect(|_| _ = HEAP_BYTES.fetch_add(counted(layout), Relaxed)),
        }
    }

    unsafe fn deallocate(&self, start: NonNull<u8>, layout: Layout) {
        if layout.size() < LEAST_BYTES || !give_back(start.addr().get()) {
            HEAP_BYTES.fetch_sub(counted(layout), Relaxed);
            // SAFETY: a block that is in no file came from the heap, with this layout.
            unsafe { Global.deallocate(start, layout) }
        }
    }

    unsafe fn grow(&self, start: NonNull<u8>, old: Layout, new: Layout) -> Result<NonNull<[u8]>, AllocError> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.resize(start, old, new) }
    }

    unsafe fn shrink(&self, start: NonNull<u8>, old: Layout, new: Layout) -> Result<NonNull<[u8]>, AllocError> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.resize(start, old, new) }
    }
}

#[expect(unsafe_code)]
impl Home {
    /// The heap can often resize a block without copying it.
    ///
    /// # Safety
    /// `start` is a block of this allocator, with the layout `old`.
    unsafe fn resize(&self, start: NonNull<u8>, old: Layout, new: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let grows = new.size() > old.size();
        if holds(start.addr().get(), old.size()) || (grows && self.wants_file(new)) {
            let moved = self.allocate(new)?;
            // SAFETY: both blocks have at least the smaller size, and they are apart.
            unsafe {
                ptr::copy_nonoverlapping(start.as_ptr(), moved.cast().as_ptr(), old.size().min(new.size()));
                self.deallocate(start, old);
            }
            return Ok(moved);
        }
        // SAFETY: the block is in no file, so it came from the heap.
        let resized = unsafe { if grows { Global.grow(start, old, new) } else { Global.shrink(start, old, new) } }?;
        HEAP_BYTES.fetch_add(counted(new).wrapping_sub(counted(old)), Relaxed);
        Ok(resized)
    }
}
