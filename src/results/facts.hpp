#pragma once

#include "results/details.hpp"

namespace gpugap {

// Values of the facts below that decide something.
inline constexpr const char* device_memory = "device";
inline constexpr const char* pageable_host_memory = "pageable";
inline constexpr const char* power_cap_reason = "power_cap";
inline constexpr const char* nvidia_gpu = "NVIDIA";
inline constexpr const char* amd_gpu = "AMD";
inline constexpr const char* intel_gpu = "Intel";

}  // namespace gpugap

// What any source may know of a run. A code's own facts are under analysis/codes.
namespace gpugap::facts {

inline constexpr RunFact<std::string> file{
    "file", "", "a case's results file, or the log that the run came from"};
inline constexpr RunFact<std::string> code{"code", "", "the code whose log this is"};

inline constexpr RunFact<std::string> command{"command", "",
                                              "the command that was traced, or that a log gives"};
inline constexpr RunFact<std::string> written_in{"written_in", "",
                                                 "what the program drives the GPU with"};

// The machine and the launch.
inline constexpr RunFact<std::string> cpu_model{"cpu", "", "the processor"};
inline constexpr RunFact<std::string> gpu_model{"gpu", "",
                                                "the GPU, where no rank's binding names it"};
inline constexpr RunFact<std::string> gpu_vendor{"gpu_vendor", "", "NVIDIA, AMD or Intel"};
inline constexpr RunFact<std::int64_t> gpu_generation{"gpu_generation", "",
                                                      "the major number of its compute capability"};
inline constexpr RunFact<std::int64_t> least_gpu_generation{
    "least_gpu_generation", "", "where that is not known, the one that its kernels need"};
inline constexpr RunFact<std::string> mpi_library{"mpi", "", "the MPI library"};
inline constexpr RunFact<std::string> cuda_driver{"cuda_driver", "",
                                                  "the CUDA version of the driver"};
inline constexpr RunFact<std::string> cuda_runtime{"cuda_runtime", "",
                                                   "the version of the CUDA runtime"};
inline constexpr RunFact<Names> libraries{"libraries", "",
                                          "the numerical libraries that did the work"};
inline constexpr RunFact<bool> fft_library_unrecorded{
    "fft_library_unrecorded", "", "it transformed on the host, and may have used gpugap's own FFT"};
inline constexpr RunFact<std::int64_t> cores_available{
    "cores_available", "", "the physical cores that the program found on all its nodes"};
inline constexpr RunFact<std::int64_t> ranks_per_gpu{
    "ranks_per_gpu", "", "the most ranks on one GPU, where the program says so"};
inline constexpr RunFact<bool> needs_no_host_ranks{
    "needs_no_host_ranks", "",
    "its whole step is on one GPU, so a second rank has no work to share"};
inline constexpr RunFact<std::string> staged_between_gpus{
    "staged_between_gpus", "", "the row that holds its copies from GPU to GPU through the host"};
inline constexpr RunFact<bool> mps{"mps", "", "NVIDIA MPS was running"};
inline constexpr RunFact<bool> gpu_aware_mpi{"gpu_aware_mpi", "", "MPI was passed device pointers"};
inline constexpr RunFact<std::int64_t> ranks_far_from_gpu{
    "ranks_far_from_gpu", "", "ranks whose GPU is attached to another socket"};
inline constexpr RunFact<bool> warned_of_gpu_sharing{"warned_of_gpu_sharing", "",
                                                     "the program warned that ranks share a GPU"};
inline constexpr RunFact<std::string> threads_not_bound{
    "threads_not_bound", "", "how the program said that its threads were not bound to cores"};
inline constexpr RunFact<std::string> device_not_shown{
    "device_not_shown", "", "what to give, since the input does not say whether a GPU was used"};
inline constexpr RunFact<double> cpu_s{"cpu_s", "s", "one rank's CPU time"};
inline constexpr RunFact<double> core_wait_s{"core_wait_s", "s",
                                             "of a pass, the time that threads waited for a core"};

// The GPU's clocks.
inline constexpr RunFact<double> gpu_clock_mhz{"gpu_clock_mhz", "MHz",
                                               "the median clock of the slowest GPU"};
inline constexpr RunFact<double> gpu_max_clock_mhz{"gpu_max_clock_mhz", "MHz", "its highest clock"};
inline constexpr RunFact<double> gpu_memory_clock_mhz{"gpu_memory_clock_mhz", "MHz",
                                                      "its memory's"};
inline constexpr RunFact<double> gpu_power_state{"gpu_power_state", "", "its P-state"};
inline constexpr RunFact<double> gpu_power_w{"gpu_power_w", "W", "the power that it drew"};
inline constexpr RunFact<double> gpu_power_limit_w{"gpu_power_limit_w", "W", "its power limit"};
inline constexpr RunFact<double> gpu_default_power_limit_w{"gpu_default_power_limit_w", "W",
                                                           "its power limit as it was sold"};
inline constexpr RunFact<Integers> throttled_samples{
    "throttled_samples", "", "the samples during which a GPU was throttled"};
inline constexpr RunFact<Names> throttle_reasons{"throttle_reasons", "", "why it was"};

// How the work was done.
inline constexpr RunFact<std::string> method{"method", "", "the library's algorithm"};
inline constexpr RunFact<Names> kernels{"kernels", "", "the kernels that the library launched"};
inline constexpr RunFact<std::int64_t> workspace_bytes{"workspace_bytes", "B",
                                                       "the library's work space"};
inline constexpr RunFact<bool> tensor_cores_used{"tensor_cores_used", "",
                                                 "its kernels use tensor cores"};
inline constexpr RunFact<bool> converts_layout{"converts_layout", "",
                                               "some of its kernels only convert the layout"};
inline constexpr RunFact<std::string> precision_asked{
    "precision_asked", "", "the precision that was asked for and could not be had"};
inline constexpr RunFact<double> tolerance{"tolerance", "",
                                           "the largest error that the check allows"};
inline constexpr RunFact<std::string> work_kind{
    "work_kind", "", "the kind of routine that is the work itself, and so no overhead"};
inline constexpr RunFact<bool> work_per_rank{
    "work_per_rank", "", "every rank does all of the work, so more ranks do more"};
inline constexpr RunFact<bool> exchange_is_inherent{
    "exchange_is_inherent", "", "exchanging takes up to half of this work even at its best"};
inline constexpr RunFact<bool> exchange_is_staged{"exchange_is_staged", "",
                                                  "a GPU run's exchange goes through the host"};
inline constexpr RunFact<bool> serial_host_work{"serial_host_work", "",
                                                "the chief work on the host uses no threads"};
inline constexpr RunFact<std::int64_t> kernels_per_pass{"kernels_per_pass", "",
                                                        "the kernels that a pass launches"};
inline constexpr RunFact<bool> synchronizes_each_launch{"synchronizes_each_launch", "",
                                                        "the host waits for every kernel"};
inline constexpr RunFact<double> launch_s{"launch_s", "s",
                                          "one launch of a kernel with no work in it"};
inline constexpr RunFact<double> launch_share{
    "launch_share", "", "of a pass, what launches with no work in them would take"};

// Rates and their limits.
inline constexpr RunFact<double> operations{"operations", "FLOP", "the operations in a pass"};
inline constexpr RunFact<double> bytes{"bytes", "B", "the bytes that a pass moves"};
inline constexpr RunFact<double> tflop_per_s{"tflop_per_s", "TFLOP/s", "the rate of operations"};
inline constexpr RunFact<bool> rate_is_effective{
    "rate_is_effective", "", "the algorithm does fewer operations than that rate counts"};
inline constexpr RunFact<double> limit_tflop_per_s{"limit_tflop_per_s", "TFLOP/s",
                                                   "the device's measured rate of operations"};
inline constexpr RunFact<double> gb_per_s{"gb_per_s", "GB/s", "the rate of moving data"};
inline constexpr RunFact<double> limit_gb_per_s{"limit_gb_per_s", "GB/s",
                                                "the highest rate that the hardware allows"};
inline constexpr RunFact<std::string> limit{"limit", "", "what sets that rate"};
inline constexpr RunFact<double> floor_s{"floor_s", "s",
                                         "the shortest pass that those limits allow"};
inline constexpr RunFact<double> fp32_over_fp64{
    "fp32_over_fp64", "", "the device's measured fp32 rate over its fp64 rate"};

// Copies.
inline constexpr RunFact<double> call_bytes{"call_bytes", "B", "what one call copies or sends"};
inline constexpr RunFact<std::int64_t> library_calls_per_pass{
    "library_calls_per_pass", "", "the calls of CUDA or MPI that make a pass's copies"};
inline constexpr RunFact<double> latency_s{
    "latency_s", "s", "the cost of a copy or a collective of next to no bytes"};
inline constexpr RunFact<double> latency_share{"latency_share", "", "of a call, what that cost is"};
inline constexpr RunFact<double> bandwidth_gb_per_s{"bandwidth_gb_per_s", "GB/s",
                                                    "the fitted rate of large copies"};
inline constexpr RunFact<double> half_rate_bytes{
    "half_rate_bytes", "B", "the size at which copies reach half of that rate"};
inline constexpr RunFact<double> alone_gb_per_s{"alone_gb_per_s", "GB/s",
                                                "one rank's rate while the others wait"};
inline constexpr RunFact<double> first_copy_s{"first_copy_s", "s",
                                              "a copy into a new destination, with its allocation"};
inline constexpr RunFact<double> first_copy_gb_per_s{"first_copy_gb_per_s", "GB/s",
                                                     "the rate of that copy"};
inline constexpr RunFact<double> allocate_s{"allocate_s", "s", "allocating a destination"};
inline constexpr RunFact<double> first_touch_s{"first_touch_s", "s",
                                               "the first write to each of its pages"};
inline constexpr RunFact<double> register_s{"register_s", "s", "registering it with CUDA"};

// Collectives. Their rates are one rank's.
inline constexpr RunFact<std::int64_t> collectives_per_pass{"collectives_per_pass", "",
                                                            "the calls in a pass"};
inline constexpr RunFact<double> call_latency_s{"call_latency_s", "s", "the time of one"};
inline constexpr RunFact<double> algorithm_gb_per_s{"algorithm_gb_per_s", "GB/s",
                                                    "the size of its result, over that time"};
inline constexpr RunFact<double> bus_gb_per_s{"bus_gb_per_s", "GB/s",
                                              "what must pass between the ranks, over that time"};
inline constexpr RunFact<Integers> slow_ranks{
    "slow_ranks", "", "those that exchange far more slowly than their peers"};
inline constexpr RunFact<std::string> slow_reach{"slow_reach", "", "with whom they do"};
inline constexpr RunFact<std::int64_t> probe_bytes{"probe_bytes", "B",
                                                   "the size at which that was timed"};
inline constexpr RunFact<double> slow_exchange_s{"slow_exchange_s", "s",
                                                 "the slowest one's best time"};
inline constexpr RunFact<double> usual_exchange_s{"usual_exchange_s", "s", "the median rank's"};

// A job's progress.
inline constexpr RunFact<std::int64_t> iterations{"iterations", "",
                                                  "the iterations that it needed to converge"};
inline constexpr RunFact<double> seconds_per_iteration{"seconds_per_iteration", "s",
                                                       "the mean iteration"};
inline constexpr RunFact<double> elapsed_s{"elapsed_s", "s",
                                           "the last time stamp of a job that has no total"};
inline constexpr RunFact<double> ns_per_day{"ns_per_day", "ns/day", "the simulation's speed"};
inline constexpr RunFact<std::string> step_name{"step_name", "", "what the program calls a step"};
inline constexpr RunFact<Names> step_spans{
    "step_spans", "", "the disjoint routines that grow with the steps; all else is done once"};
inline constexpr RunFact<std::int64_t> stage{"stage", "",
                                             "which of its job's runs this is, from 1"};
inline constexpr RunFact<bool> job_stopped_early{"job_stopped_early", "",
                                                 "its job ended before its later stages"};
inline constexpr RunFact<std::int64_t> atoms_to_fill_a_gpu{
    "atoms_to_fill_a_gpu", "", "the fewest atoms with which this program uses a GPU well"};
inline constexpr RunFact<double> imbalance_s{
    "imbalance_s", "s", "what the slowest rank costs, by the program's own figures or by a probe"};
inline constexpr RunFact<std::string> imbalance_in{"imbalance_in", "",
                                                   "the routine in which it does"};

// What the routines leave out, and how to read them.
inline constexpr RunFact<bool> lists_all_routines{"lists_all_routines", "",
                                                  "a top routine that is not printed did not run"};
inline constexpr RunFact<Names> unprinted_routines{
    "unprinted_routines", "", "routines that may have run although they are absent"};
inline constexpr RunFact<double> shortest_printed_s{"shortest_printed_s", "s",
                                                    "shorter routines are left out"};
inline constexpr RunFact<bool> has_self_times{
    "has_self_times", "", "times include their callees', and each routine gives its own too"};
inline constexpr RunFact<Names> phases{"phases", "",
                                       "the overlapping timers that are worth showing"};
inline constexpr RunFact<bool> timers_are_asynchronous{
    "timers_are_asynchronous", "",
    "the timers show where the host waited, not where the GPU worked"};
inline constexpr RunFact<Names> unseen{"unseen", "", "what the tracer could not see"};
inline constexpr RunFact<Names> unchecked{"unchecked", "",
                                          "the causes that its kind of profile cannot show"};
inline constexpr RunFact<bool> is_excerpt{"is_excerpt", "",
                                          "it is a stretch of a program that was already at work"};
inline constexpr RunFact<bool> time_is_partial{
    "time_is_partial", "", "its time is only that of its calls of CUDA, so the job took longer"};
inline constexpr RunFact<double> migrated_bytes{"migrated_bytes", "B",
                                                "the managed memory that moved on demand"};
inline constexpr RunFact<double> overhead_s{"overhead_s", "s", "what tracing cost"};
inline constexpr RunFact<std::int64_t> shown_rank{"shown_rank", "",
                                                  "the rank whose figures the routines give"};

inline constexpr RunFact<std::int64_t> stack_samples{
    "stack_samples", "", "the samples of stacks that were taken; 0 where functions were timed"};
inline constexpr RunFact<double> unexplained_s{"unexplained_s", "s", "the time that has no name"};

// The GPU as a whole.
inline constexpr RunFact<double> gpu_busy_s{
    "gpu_busy_s", "s", "the time in which the GPU had work, with overlapping streams counted once"};
inline constexpr RunFact<double> gpu_busy_error_s{"gpu_busy_error_s", "s",
                                                  "twice its standard error"};
inline constexpr RunFact<double> startup_s{"startup_s", "s",
                                           "the time before the first GPU work that was repeated"};
inline constexpr RunFact<double> gpu_idle_s{"gpu_idle_s", "s",
                                            "the time after that in which the GPU had no work"};
inline constexpr RunFact<std::int64_t> compilations{
    "compilations", "",
    "the stretches of compiling that samples saw, with other work between them"};
inline constexpr RunFact<double> last_compilation_s{"last_compilation_s", "s",
                                                    "when the last of them ended"};
inline constexpr RunFact<bool> only_looked_at_gpu{
    "only_looked_at_gpu", "", "it started CUDA, and gave the GPU no work to speak of"};

// Matching two runs.
inline constexpr RunFact<Names> identifying_keys{
    "identifying_keys", "",
    "the parameters that both must have for their work to count as the same"};
inline constexpr RunFact<Names> noted_keys{"noted_keys", "",
                                           "the parameters that change the time but not the work"};
inline constexpr RunFact<std::string> rounded_to_layout{
    "rounded_to_layout", "", "a count that the program rounds up to suit its ranks"};

/// What any source may know of a routine.
namespace routine {

inline constexpr RoutineFact<double> self_s{"self_s", "s", "its time without its callees'"};
inline constexpr RoutineFact<double> thread_s{
    "thread_s", "s", "its time summed over threads, without waits for the GPU"};
inline constexpr RoutineFact<bool> movable{
    "movable", "", "it ran on the host, and an option of the program moves it to the GPU"};
inline constexpr RoutineFact<bool> launches_work{
    "launches_work", "", "it is the host's time in handing work to the GPU"};
inline constexpr RoutineFact<bool> waits_for_turns{
    "waits_for_turns", "", "it grows when a rank must wait for a time slice on a shared GPU"};
inline constexpr RoutineFact<bool> runs_beside{
    "runs_beside", "", "other ranks do it meanwhile, so it costs only what is waited for"};
inline constexpr RoutineFact<bool> is_remainder{"is_remainder", "",
                                                "it is what no other routine accounts for"};
inline constexpr RoutineFact<bool> repeats_a_timer{"repeats_a_timer", "",
                                                   "it is a part of another overlapping timer"};
inline constexpr RoutineFact<bool> faults_in_pages{
    "faults_in_pages", "", "it is the first write to freshly allocated memory"};
inline constexpr RoutineFact<std::string> shape{"shape", "", "the sizes that these calls share"};
inline constexpr RoutineFact<std::int64_t> bytes{"bytes", "B",
                                                 "the bytes that its calls move or allocate"};
inline constexpr RoutineFact<double> bytes_per_call{"bytes_per_call", "B",
                                                    "the bytes that one call moves"};
inline constexpr RoutineFact<double> gb_per_s{"gb_per_s", "GB/s", "its rate of moving data"};
inline constexpr RoutineFact<std::string> from{"from", "",
                                               "the kind of memory that it copies from"};
inline constexpr RoutineFact<std::string> to{"to", "", "the kind of memory that it copies to"};
inline constexpr RoutineFact<bool> releases{"releases", "", "it frees memory or a plan"};
inline constexpr RoutineFact<std::int64_t> repeat_calls{
    "repeat_calls", "",
    "plans for shapes that have run, or allocations that replace a freed block"};
inline constexpr RoutineFact<std::string> repeats_are{
    "repeats_are", "", "what those are, where they are only inferred; it continues their number"};
inline constexpr RoutineFact<double> repeat_s{"repeat_s", "s", "the time of those"};
inline constexpr RoutineFact<double> separate_bias_s{
    "separate_bias_s", "s", "the GPU time of adding a convolution's bias in a pass of its own"};
inline constexpr RoutineFact<double> first_calls_s{
    "first_calls_s", "s", "the host's time in the first call of each shape, which loads its code"};
inline constexpr RoutineFact<bool> compiles{"compiles", "", "it compiles code at run time"};
inline constexpr RoutineFact<bool> starts_interpreter{
    "starts_interpreter", "", "a script pays it whatever it runs on, as it does its imports"};
inline constexpr RoutineFact<bool> is_tracing{"is_tracing", "", "the bare program does not pay it"};
inline constexpr RoutineFact<bool> is_profiling{"is_profiling", "",
                                                "it is another profiler's own work"};
inline constexpr RoutineFact<bool> polls{"polls", "",
                                         "it asks whether the GPU is done, and does not wait"};
inline constexpr RoutineFact<bool> manages_memory{
    "manages_memory", "", "it allocates or prefetches memory that migrates by itself"};
inline constexpr RoutineFact<std::int64_t> readbacks{
    "readbacks", "", "the copies to the host that it made itself, and waited for"};

// What the kernels of a call did.
inline constexpr RoutineFact<double> gpu_fill{
    "gpu_fill", "", "their threads, as a share of the fewest that keep the GPU at work"};
inline constexpr RoutineFact<double> without_tensor_cores_s{
    "without_tensor_cores_s", "s",
    "the GPU time of those that multiply 16-bit matrices without tensor cores"};
inline constexpr RoutineFact<double> without_tf32_s{"without_tf32_s", "s", "the same for fp32"};
inline constexpr RoutineFact<double> converting_s{
    "converting_s", "s", "the GPU time of those that only convert the layout"};

// Samples of stacks.
inline constexpr RoutineFact<std::int64_t> samples{
    "samples", "", "the samples that its time is estimated from; 0 where it was timed"};
inline constexpr RoutineFact<double> error_s{"error_s", "s", "twice the standard error of that"};
inline constexpr RoutineFact<double> threads{"threads", "",
                                             "the mean number that worked in it, while any did"};
inline constexpr RoutineFact<double> waiting_s{"waiting_s", "s",
                                               "the part of its time in which no thread worked"};
inline constexpr RoutineFact<double> gpu_idle_s{"gpu_idle_s", "s",
                                                "the GPU's idle time while the host was in it"};
inline constexpr RoutineFact<double> startup_s{"startup_s", "s",
                                               "the part of its time that lies in the start-up"};
inline constexpr RoutineFact<double> issuing_s{
    "issuing_s", "s", "the part in which a framework or a script went from one launch to the next"};
inline constexpr RoutineFact<double> staging_s{
    "staging_s", "s", "a further part, in which a framework made arrays ready to be copied"};
inline constexpr RoutineFact<bool> is_callee{
    "is_callee", "", "it only says what a function of the program's spent time in"};
inline constexpr RoutineFact<std::string> library{"library", "",
                                                  "the program or library that holds it"};
inline constexpr RoutineFact<std::string> source_file{"file", "", "the file that defines it"};
inline constexpr RoutineFact<std::int64_t> source_line{"line", "", "where it begins there"};
inline constexpr RoutineFact<Names> callers{"callers", "",
                                            "the functions that spend most time in it"};
inline constexpr RoutineFact<Integers> caller_percents{"caller_percents", "%",
                                                       "their shares of its samples"};
inline constexpr RoutineFact<std::int64_t> bytes_read{"bytes_read", "B",
                                                      "through system calls, pipes included"};
inline constexpr RoutineFact<std::int64_t> bytes_written{"bytes_written", "B", "likewise"};

// A kernel's costliest launches.
inline constexpr RoutineFact<Integers> grid{"grid", "", "their blocks"};
inline constexpr RoutineFact<Integers> block{"block", "", "the threads of each"};
inline constexpr RoutineFact<double> occupancy{
    "occupancy", "", "the share of the GPU's room for threads that they can fill"};
inline constexpr RoutineFact<double> occupancy_limit{
    "occupancy_limit", "", "the same for a grid of any size, by registers and shared memory"};

// Launches, of which only some may be timed.
inline constexpr RoutineFact<std::int64_t> launches{
    "launches", "", "the kernels, copies and graphs that it launched"};
inline constexpr RoutineFact<std::int64_t> timed_launches{"timed_launches", "",
                                                          "those that were timed"};
inline constexpr RoutineFact<std::int64_t> unestimated_launches{
    "unestimated_launches", "", "those whose time cannot be estimated"};
inline constexpr RoutineFact<double> gpu_error_s{"gpu_error_s", "s",
                                                 "twice the standard error of its GPU time"};

// Hardware counters.
inline constexpr RoutineFact<std::int64_t> counter_samples{"counter_samples", "",
                                                           "the launches whose counters were read"};
inline constexpr RoutineFact<double> flops_per_launch{"flops_per_launch", "FLOP",
                                                      "the mean operations in a launch"};
inline constexpr RoutineFact<double> flops_per_s{"flops_per_s", "FLOP/s", "their rate"};
inline constexpr RoutineFact<double> flops_spread{"flops_spread", "",
                                                  "their standard deviation over their mean"};
inline constexpr RoutineFact<double> bytes_per_launch{"bytes_per_launch", "B",
                                                      "the mean device memory traffic of a launch"};
inline constexpr RoutineFact<double> bytes_per_s{"bytes_per_s", "B/s", "its rate"};
inline constexpr RoutineFact<double> bytes_spread{"bytes_spread", "",
                                                  "its standard deviation over its mean"};
inline constexpr RoutineFact<double> flops_per_byte{"flops_per_byte", "FLOP/B",
                                                    "the arithmetic intensity"};
inline constexpr RoutineFact<double> roofline_share{
    "roofline_share", "", "the shortest time that the roofline allows, over the time taken"};
inline constexpr RoutineFact<std::string> roof{"roof", "",
                                               "compute or memory, whichever sets that time"};
inline constexpr RoutineFact<double> bandwidth_share{"bandwidth_share", "",
                                                     "its rate of bytes, over the peak rate"};
inline constexpr RoutineFact<double> issue_share{"issue_share", "",
                                                 "its rate of instructions, over the peak rate"};
inline constexpr RoutineFact<double> sectors_over_needed{
    "sectors_over_needed", "",
    "the 32-byte sectors that its warps touch, over the fewest possible"};
inline constexpr RoutineFact<double> needed_bytes_per_launch{
    "needed_bytes_per_launch", "B", "the bytes of those fewest sectors, in a launch"};

}  // namespace routine
}  // namespace gpugap::facts

/// The parameters that mean the same in every run that has them.
namespace gpugap::keys {

inline constexpr Parameter<std::int64_t> steps{"steps", "the length of a job, in like steps"};
inline constexpr Parameter<std::int64_t> passes{"passes", "how often a program runs a case's loop"};
inline constexpr Parameter<std::int64_t> pools{
    "pools", "groups of ranks over which the work is distributed"};
inline constexpr Parameter<std::int64_t> atoms{"atoms", "the size of a simulated system"};

}  // namespace gpugap::keys
