//! Replaces the C library's random source, calendar clock and sleep, so that runs repeat.
//!
//! The linker's `--wrap` sends calls of `NAME` to `__wrap_NAME`, and `__real_NAME` to the original.

use std::ffi::{c_int, c_uint};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const BILLION: u64 = 1_000_000_000;
const CLOCK_REALTIME: c_int = 0;
const TIMER_ABSTIME: c_int = 1;

/// 2020-01-01, and a microsecond later at each look.
static CALENDAR_NANOS: AtomicU64 = AtomicU64::new(1_577_836_800 * BILLION);
static SLEPT_NANOS: AtomicU64 = AtomicU64::new(0);
static SLEEP_ENDS_AT: AtomicU64 = AtomicU64::new(0);

#[repr(C)]
struct Timespec {
    seconds: i64,
    nanos: i64,
}

impl Timespec {
    fn total_nanos(&self) -> u64 {
        (self.seconds as u64).saturating_mul(BILLION).saturating_add(self.nanos as u64)
    }
}

extern "C" {
    fn __real_clock_gettime(clock: c_int, time: &mut Timespec) -> c_int;
}

pub fn allow_sleep(nanos: u64) {
    SLEEP_ENDS_AT.store(SLEPT_NANOS.load(Relaxed) + nanos, Relaxed);
}

/// `HashMap` takes its keys from here.
#[no_mangle]
unsafe extern "C" fn getrandom(buffer: *mut u8, length: usize, _flags: c_uint) -> isize {
    for index in 0..length {
        *buffer.add(index) = (index as u8).wrapping_mul(167).wrapping_add(13);
    }
    length as isize
}

#[no_mangle]
extern "C" fn __wrap_clock_gettime(clock: c_int, time: &mut Timespec) -> c_int {
    let awake = if clock == CLOCK_REALTIME {
        CALENDAR_NANOS.fetch_add(1000, Relaxed)
    } else {
        // SAFETY: `time` is valid. Timed waits go by the kernel's own clocks, so those stay real.
        unsafe { __real_clock_gettime(clock, time) };
        time.total_nanos()
    };
    let now = awake + SLEPT_NANOS.load(Relaxed);
    *time = Timespec { seconds: (now / BILLION) as i64, nanos: (now % BILLION) as i64 };
    0
}

/// Sleep only moves the clocks on, so a sleeper times out at once, and the same under any load.
fn sleep(nanos: u64) -> c_int {
    if SLEPT_NANOS.load(Relaxed).saturating_add(nanos) >= SLEEP_ENDS_AT.load(Relaxed) {
        super::fail(super::tag::SLEPT_TOO_LONG, "");
    }
    SLEPT_NANOS.fetch_add(nanos, Relaxed);
    std::thread::yield_now();
    0
}

#[no_mangle]
unsafe extern "C" fn __wrap_nanosleep(duration: *const Timespec, _left: *mut Timespec) -> c_int {
    sleep((*duration).total_nanos())
}

#[no_mangle]
unsafe extern "C" fn __wrap_clock_nanosleep(
    clock: c_int,
    flags: c_int,
    time: *const Timespec,
    _left: *mut Timespec,
) -> c_int {
    let mut from = Timespec { seconds: 0, nanos: 0 };
    if flags == TIMER_ABSTIME {
        __wrap_clock_gettime(clock, &mut from);
    }
    sleep((*time).total_nanos().saturating_sub(from.total_nanos()))
}
