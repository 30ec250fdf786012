//! To touch the map of a file that has shrunk raises SIGBUS, which would kill the command without a word.

/// Makes that an error like any other. Only the command may do so: a library's host owns its signals.
#[cfg(target_os = "linux")]
pub fn report_as_error() {
    extern "C" fn report(_signal: libc::c_int) {
        const MESSAGE: &str = "error: an input file shrank, or its disk failed, while it was being read; \
                               run the command again once the file is whole\n";
        // SAFETY: both calls are allowed in a signal handler, and it never returns to the read that failed.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(2);
        }
    }
    // SAFETY: the handler touches no state of the program. Linux signals a stack overflow with SIGSEGV instead.
    unsafe { libc::signal(libc::SIGBUS, report as *const () as libc::sighandler_t) };
}

#[cfg(not(target_os = "linux"))]
pub fn report_as_error() {}
