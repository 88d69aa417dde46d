#pragma once

#include <ucontext.h>

// Samples come by a signal that glibc reserves. So no program can catch, block or wait for
// it, and all of the program's own signals stay as they are.
namespace gpugap::preload {

/// Call it again after starting a thread, when glibc may have put in its own handler. That one
/// still gets all of the signals that no timer sent.
void catch_samples(void (*take)(const ucontext_t&));

/// Has the signal sent to this thread as it uses the processor. Returns a timer, or -1.
int start_sample_timer();
void stop_sample_timer(int timer);

}  // namespace gpugap::preload
