#include "sources/pytorch/events.hpp"

#include <cmath>

#include "results/facts.hpp"

#include "sources/profiles/operators.hpp"
#include "sources/pytorch/shapes.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap::pytorch {
namespace {

using namespace profiles;

/// In two parts, since microseconds since 1970 leave a double no digits for nanoseconds.
Time nanoseconds_in(double microseconds) {
  constexpr double latest_us = 2e15;
  if (!(std::abs(microseconds) < latest_us)) throw FormatError("an event's time is out of range");
  const double whole = std::floor(microseconds);
  return 1000 * static_cast<Time>(whole) + std::llround(1000 * (microseconds - whole));
}

Interval time_of(const TraceEvent& event) {
  const Time start = nanoseconds_in(*event.start_us);
  // An event that had not ended when the profiler did is given a negative length.
  return {start, start + std::max<Time>(nanoseconds_in(*event.duration_us), 0)};
}

/// From "Memcpy HtoD (Pageable -> Device)".
std::string ends_of(std::string_view name) {
  const std::size_t way = std::min(name.find("to"), name.size());
  const auto end = [&](std::size_t at, std::string_view part) -> std::string {
    if (at >= name.size() || name[at] != 'H') return device_memory;
    if (contains(part, "Pageable")) return pageable_host_memory;
    return contains(part, "Pinned") ? "pinned" : "host";
  };
  const std::size_t arrow = std::min(name.find("->"), name.size());
  return end(way - 1, name.substr(0, arrow)) + " to " + end(way + 2, name.substr(arrow));
}

std::array<std::int64_t, 3> three_of(const Integers& lengths) {
  if (lengths.size() != 3) return {};
  return {lengths[0], lengths[1], lengths[2]};
}

}  // namespace

Event EventReader::in_thread(const TraceEvent& event, EventKind kind, Id name) {
  const auto thread = static_cast<std::int64_t>(std::hash<std::string>()(event.tid));
  Event made = log_.event_of(0, thread, event.tid == event.pid);
  made.time = time_of(event);
  if (kind == EventKind::operation || kind == EventKind::range)
    last_operator_ends = std::max(last_operator_ends, made.time.end);
  made.kind = kind;
  made.name = name;
  made.correlation = event.correlation;
  return made;
}

void EventReader::take_range(const TraceEvent& event) {
  if (event.name.starts_with("ProfilerStep#")) {
    ++steps;
    last_step_ends = std::max(last_step_ends, time_of(event).end);
  }
  log_.add(in_thread(event, EventKind::range, log_.number_of_range(event.name)));
}

void EventReader::take_operator(TraceEvent& event) {
  // Before 1.7, the operators had no namespace.
  if (event.category.empty() && !event.name.empty() &&
      event.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos)
    event.name.insert(0, "aten::");
  if (!is_operator(event.name)) return take_range(event);
  has_operators = true;
  has_shapes = has_shapes || !event.sizes.empty();
  if (event.name.starts_with("aten::cudnn_") || event.name.starts_with("aten::miopen_"))
    has_accelerator = true;
  Event call = in_thread(event, EventKind::operation, log_.number_of(event.name));
  call.shape = log_.number_of_shape(shape_of(event));
  log_.add(call);
}

void EventReader::take_work(const TraceEvent& event, WorkKind kind) {
  Event made{.time = time_of(event),
             .correlation = event.correlation,
             .bytes = event.bytes,
             .work = {.kind = kind},
             .process = log_.process_number(0)};
  if (kind == WorkKind::copy) made.work.name = log_.number_of(ends_of(event.name));
  if (kind == WorkKind::kernel) {
    made.work.name = log_.number_of_kernel(event.name);
    // AMD's profiler counts a grid in threads, and gives no registers.
    if (event.registers > 0) {
      made.work.shape = log_.number_of(LaunchShape{three_of(event.grid), three_of(event.block),
                                                   event.registers, event.shared_bytes});
    }
  }
  has_accelerator = true;
  log_.add_work(made, event.device);
}

void EventReader::take(TraceEvent& event) {
  if (event.phase != "X" || !event.start_us || !event.duration_us) return;
  const std::string category = lower_case(event.category);
  const bool is_before_kineto = category.empty() && lower_case(event.pid) == "cpu functions";
  if (category == "cpu_op" || category == "operator" || is_before_kineto) {
    take_operator(event);
    is_pytorchs = is_pytorchs || has_operators || category == "cpu_op";
  } else if (category == "python_function") {
    has_functions = true;
    event.name.resize(std::min(event.name.find(" at 0x"), event.name.size()));
    log_.add(in_thread(event, EventKind::function, log_.number_of(event.name)));
  } else if (category.ends_with("runtime") || category == "cuda_driver") {
    if (event.name.starts_with("hip")) vendor = amd_gpu;
    if (event.name.starts_with("cu")) vendor = nvidia_gpu;
    if (category == "xpu_runtime") vendor = intel_gpu;
    if (category == "mtia_runtime") has_accelerator = true;
    is_pytorchs = is_pytorchs || event.correlation != 0;
    log_.add(in_thread(event, EventKind::api, log_.number_of(event.name)));
  } else if (category == "kernel") {
    is_pytorchs = is_pytorchs || event.correlation != 0;
    take_work(event, WorkKind::kernel);
  } else if (category == "gpu_memcpy" || category == "memcpy") {
    take_work(event, WorkKind::copy);
  } else if (category == "gpu_memset" || category == "memset") {
    take_work(event, WorkKind::fill);
  } else if (category == "user_annotation") {
    is_pytorchs = true;
    take_range(event);
  } else if (category == "trace" && event.name.starts_with("PyTorch Profiler")) {
    window = time_of(event);
  } else if (lower_case(event.pid) == "cuda functions") {
    has_accelerator = true;
  }
}

}  // namespace gpugap::pytorch
