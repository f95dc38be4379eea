//! Reporting bad arguments through `xerbla`, and keeping panics on this side of the boundary.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicI32, Ordering};

use crate::arguments::Checked;

/// Tells a handler written for the reference CBLAS that positions need swapping. Ours never do.
#[unsafe(no_mangle)]
static RowMajorStrg: AtomicI32 = AtomicI32::new(0);

/// Runs the routine exported as `symbol`, and reports what goes wrong.
#[inline(always)]
pub(crate) fn guard(symbol: &'static str, routine: impl FnOnce() -> Checked) {
    match catch_unwind(AssertUnwindSafe(routine)) {
        Ok(Ok(())) => {}
        Ok(Err(bad)) => {
            let detail = format_args!("{} is {}; expected {}", bad.origin.name, bad.value, bad.expected);
            report(symbol, bad.origin.position, detail);
        }
        Err(_) => report_panic(symbol),
    }
}

/// [`guard`] for level 1, which has no bad arguments. After a panic, it returns `failed`.
#[inline(always)]
pub(crate) fn guard_value<R>(symbol: &'static str, failed: R, routine: impl FnOnce() -> R) -> R {
    catch_unwind(AssertUnwindSafe(routine)).unwrap_or_else(|_| {
        report_panic(symbol);
        failed
    })
}

/// The panic hook has printed the cause already. No argument is at fault, so the position is 0.
#[cold]
fn report_panic(symbol: &str) {
    report(symbol, 0, format_args!("the routine could not finish, and its output is not valid"));
}

/// The first definition of `name` in the process: the program's, if it has one.
///
/// A direct reference would not do, since the optimiser binds it to the definition in this library.
fn replacement(name: &CStr) -> Option<*mut c_void> {
    #[cfg(unix)]
    // SAFETY: `name` ends with a zero.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    #[cfg(not(unix))]
    let address: *mut c_void = (name, std::ptr::null_mut()).1;
    (!address.is_null()).then_some(address)
}

#[cold]
fn report(symbol: &str, position: c_int, detail: std::fmt::Arguments<'_>) {
    let Some(routine) = symbol.strip_suffix('_') else {
        type Handler = unsafe extern "C" fn(c_int, *const c_char, *const c_char, ...);
        let [symbol, detail] =
            [symbol.to_owned(), format!("{detail}\n")].map(|text| CString::new(text).unwrap_or_default());
        // SAFETY: the standard fixes the types of both symbols. The format has no `%`.
        return unsafe {
            replacement(c"RowMajorStrg")
                .map_or(&RowMajorStrg, |flag| &*flag.cast())
                .store(0, Ordering::Relaxed);
            match replacement(c"cblas_xerbla")
                .map(|address| std::mem::transmute::<*mut c_void, Handler>(address))
            {
                Some(handler) => handler(position, symbol.as_ptr(), detail.as_ptr()),
                None => cblas_xerbla(position, symbol.as_ptr(), detail.as_ptr()),
            }
        };
    };
    // Older handlers take exactly six characters, and those written in C look for a zero.
    let name = format!("{:6}\0", routine.to_ascii_uppercase());
    // SAFETY: the name has that length.
    unsafe { call_xerbla(name.as_ptr().cast(), &position, name.len() - 1) }
}

unsafe fn call_xerbla(name: *const c_char, position: *const c_int, len: usize) {
    type Handler = unsafe extern "C" fn(*const c_char, *const c_int, usize);
    // SAFETY: the standard fixes the handler's type, and the arguments are the caller's.
    unsafe {
        let replaced =
            replacement(c"xerbla_").map(|address| std::mem::transmute::<*mut c_void, Handler>(address));
        replaced.unwrap_or(xerbla_)(name, position, len);
    }
}

fn print(routine: &[u8], position: c_int, detail: &[u8]) {
    let (routine, detail) = (String::from_utf8_lossy(routine), String::from_utf8_lossy(detail));
    let fault = if position > 0 { format!("argument {position} is invalid") } else { "failed".to_owned() };
    let separator = if detail.is_empty() { "" } else { ": " };
    // A closed standard error is no reason to fail.
    let _ =
        writeln!(std::io::stderr(), "ndium: {}: {fault}{separator}{}", routine.trim_end(), detail.trim_end());
}

/// The default handler for the Fortran interface. It prints and returns.
#[unsafe(no_mangle)]
unsafe extern "C" fn xerbla_(name: *const c_char, position: *const c_int, len: usize) {
    /// Callers in C often leave out the hidden length, so a zero or this limit ends the name too.
    const LONGEST: usize = 32;
    // SAFETY: no byte is read beyond the length or the terminator.
    unsafe {
        let bytes = (0..len.min(LONGEST)).map(|i| name.cast::<u8>().add(i).read());
        print(&bytes.take_while(|&byte| byte != 0).collect::<Vec<_>>(), *position, b"");
    }
}

/// `xerbla_` for callers that cannot pass a Fortran string.
#[unsafe(no_mangle)]
unsafe extern "C" fn xerbla_array_(name: *const c_char, len: *const c_int, position: *const c_int) {
    // SAFETY: the name has that length.
    unsafe { call_xerbla(name, position, (*len).max(0) as usize) }
}

/// The default handler for the C interface. Rust cannot read variable arguments, so `format` is printed as it is.
#[unsafe(no_mangle)]
unsafe extern "C" fn cblas_xerbla(position: c_int, routine: *const c_char, format: *const c_char) {
    let text = |text: *const c_char| {
        // SAFETY: each is null or a C string.
        if text.is_null() { &[][..] } else { unsafe { CStr::from_ptr(text) }.to_bytes() }
    };
    print(text(routine), position, text(format));
}

/// Whether two letters are the same but for case.
#[unsafe(no_mangle)]
unsafe extern "C" fn lsame_(a: *const u8, b: *const u8) -> c_int {
    // SAFETY: each points to a character.
    unsafe { (*a).eq_ignore_ascii_case(&*b).into() }
}
