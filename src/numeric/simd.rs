//! Chooses the vector width at run time, so that one binary is fast on every processor.
//!
//! A kernel is written once, either against [`pulp::Simd`] or as a branch-free loop in an
//! `#[inline(always)]` closure, and is compiled for each width.

use std::cell::Cell;
use std::sync::LazyLock;

use pulp::{Arch, Simd, WithSimd};

/// The widest vector that any processor offers, in `f32` lanes. Buffers are padded to it.
pub(crate) const MAX_LANES: usize = 16;

/// `PINNA_MAX_LANES=8` holds a whole process to AVX2, for benchmarks.
static PROCESS_ARCH: LazyLock<Arch> = LazyLock::new(|| {
    let limit = std::env::var("PINNA_MAX_LANES").ok().and_then(|text| text.parse().ok());
    widest_within(limit.unwrap_or(MAX_LANES))
});

thread_local! {
    static THREAD_ARCH: Cell<Option<Arch>> = const { Cell::new(None) };
}

/// Runs a kernel at the widest width allowed.
#[inline]
pub(crate) fn run<K: WithSimd>(kernel: K) -> K::Output {
    THREAD_ARCH.get().unwrap_or_else(|| *PROCESS_ARCH).dispatch(kernel)
}

/// [`run`] for a plain loop in an `#[inline(always)]` closure.
///
/// The bound makes the closure `FnOnce` and nothing more. One that is inferred to be `Fn` or `FnMut`
/// is called through a shim that may stay out of line, and is then compiled for the oldest processor.
#[inline]
pub(crate) fn vectorise<T>(kernel: impl FnOnce() -> T) -> T {
    run(kernel)
}

/// The number of `f32` lanes that kernels use on this thread.
pub fn lanes() -> usize {
    run(Lanes)
}

/// Every width that this processor can run, in `f32` lanes, narrowest first.
pub fn available_lanes() -> Vec<usize> {
    architectures().map(|arch| arch.dispatch(Lanes)).collect()
}

/// Runs `work` on its own `threads` threads, with vectors of at most `lanes` lanes.
///
/// # Panics
/// If the operating system cannot start a thread.
pub fn restricted<T: Send>(lanes: usize, threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let arch = widest_within(lanes);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    let pool = pool.start_handler(move |_| THREAD_ARCH.set(Some(arch))).build();
    pool.expect("threads can be started").install(work)
}

fn widest_within(lanes: usize) -> Arch {
    architectures().filter(|arch| arch.dispatch(Lanes) <= lanes).last().unwrap_or(Arch::Scalar)
}

fn architectures() -> impl Iterator<Item = Arch> {
    let mut all = vec![Arch::Scalar, Arch::new()];
    #[cfg(target_arch = "x86_64")]
    all.splice(1..1, pulp::x86::V3::try_new().map(Arch::V3));
    all.dedup_by_key(|arch| arch.dispatch(Lanes));
    all.into_iter()
}

struct Lanes;

impl WithSimd for Lanes {
    type Output = usize;

    fn with_simd<S: Simd>(self, _simd: S) -> usize {
        S::F32_LANES
    }
}

/// Keeps a local buffer's vectors from straddling cache lines, which would double the cost of reading them.
#[repr(align(64))]
pub(crate) struct Local<T>(pub(crate) T);

/// One cache line of `f32`: a buffer of these never splits a vector between two lines.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Line([f32; MAX_LANES]);

/// A zeroed `f32` buffer, aligned and padded for the widest vectors.
#[derive(Clone, Debug, Default)]
pub(crate) struct Aligned(Vec<Line>);

impl Aligned {
    /// At least `length` zeros: the length is rounded up to a multiple of [`MAX_LANES`].
    pub(crate) fn zeros(length: usize) -> Self {
        Self(vec![Line::default(); length.div_ceil(MAX_LANES)])
    }
}

impl std::ops::Deref for Aligned {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }
}

impl std::ops::DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
