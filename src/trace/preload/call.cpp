#include "preload/call.hpp"

#include <functional>

namespace gpugap::preload {
namespace {

constexpr std::size_t deepest = 12;
__thread std::array<Call, deepest> calls __attribute__((tls_model("initial-exec")));
__thread CallId last_id __attribute__((tls_model("initial-exec")));

std::span<Call> open_calls() {
  return std::span(calls).first(self.call == nullptr ? 0 : self.call - calls.data() + 1);
}

void end_innermost() {
  const Call& call = *self.call;
  const std::uint64_t elapsed = std::max(now(), call.start) - call.start;
  if (self.call == calls.data()) {
    self.call = nullptr;
    self.lane->open_row = 0;
  } else {
    (--self.call)->inner += elapsed;
  }
  if (call.row == nullptr) return;
  const std::uint64_t own = elapsed - std::min(call.inner, elapsed);
  call.row->ticks += own;
  if (call.row->calls == 1) call.row->first_ticks = own;
  if (call.repeat) {
    ++call.row->repeat_calls;
    call.row->repeat_ticks += own;
  }
}

}  // namespace

CallId begin_call(Row* row, Family family, bool repeat, const void* frame) {
  if (row != nullptr) ++row->calls;
  const std::size_t depth = open_calls().size();
  if (depth == deepest) return 0;
  calls[depth] = {++last_id, row, family, repeat, frame, now(), 0};
  self.call = &calls[depth];
  if (depth == 0) {
    self.lane->open_since = self.call->start;
    self.lane->open_row = index_of(row);
  }
  return last_id;
}

bool end_call(CallId id) {
  if (std::ranges::count(open_calls(), id, &Call::id) == 0) return false;
  while (self.call != nullptr && self.call->id >= id) end_innermost();
  return true;
}

void end_calls_left_for(const void* frame) {
  for (const Call& call : open_calls()) {
    if (call.frame == nullptr || std::greater()(call.frame, frame)) continue;
    end_call(call.id);
    return;
  }
}

void end_hooked_call() {
  CallId innermost = 0;
  for (const Call& call : open_calls()) {
    if (call.frame != nullptr) innermost = call.id;
  }
  end_call(innermost);
}

void charge_to_tracer(std::uint64_t since) {
  const std::uint64_t spent = std::max(now(), since) - since;
  if (self.call != nullptr) self.call->inner += spent;
  if (self.lane != nullptr) self.lane->overhead_s += seconds_of(spent);
}

}  // namespace gpugap::preload
