#include "preload/shape.hpp"

#include <cstring>
#include <unordered_map>

#include "interpose/binding.hpp"

namespace gpugap::preload {
namespace {

// Plans are looked up in every transform, by any thread, so their table is read without a lock.
struct Slot {
  std::atomic<std::uint64_t> handle;
  std::atomic<Plan*> plan;
};
constexpr std::size_t slot_count = 1 << 15;
constexpr std::size_t probes = 16;
std::array<Slot, slot_count + probes> slots;

std::span<Slot> slots_of(std::uint64_t handle) {
  return {&slots[mix(0, handle) % slot_count], probes};
}

}  // namespace

std::uint64_t key_of(std::string_view text) {
  std::uint64_t key = text.size();
  for (; text.size() >= sizeof key; text.remove_prefix(sizeof key)) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data(), sizeof word);
    key = mix(key, word);
  }
  std::uint64_t rest = 0;
  for (const char letter : text) rest = rest << 8U | static_cast<unsigned char>(letter);
  return mix(key, rest);
}

void Shape::lengths(const char* name, std::span<const std::int64_t> values) {
  key = mix(key, values.size());
  std::string list;
  for (const std::int64_t value : values) {
    key = mix(key, value);
    size *= static_cast<double>(std::max<std::int64_t>(value, 1));
    if (text_ != nullptr) list += (list.empty() ? "" : "x") + std::to_string(value);
  }
  if (text_ != nullptr) write(name, list);
}

void Shape::same_as(const Plan& plan) {
  key = plan.key;
  size = plan.size;
  if (text_ != nullptr) *text_ = plan.text;
}

void Shape::plans(Plan* plan) {
  if (plan == nullptr) return;
  same_as(*plan);
  repeat = plan->has_run;
}

void Shape::runs(Plan* plan) {
  if (plan == nullptr) return;
  same_as(*plan);
  forward_conv = plan->forward_conv;
  if (!plan->has_run.load(std::memory_order_relaxed)) plan->has_run = true;
}

void Shape::write(const char* name, const std::string& value) {
  *text_ += (text_->empty() ? "" : " ") + std::string(name) + "=" + value;
}

Plan* plan_of(const Shape& shape, const std::string& text) {
  constexpr std::size_t most_plans = 1 << 16;
  const std::lock_guard lock(interpose::table_lock());
  // Never destroyed, like all that the tracer keeps: the program may call in while it exits.
  static auto& plans = *new std::unordered_map<std::uint64_t, Plan>;
  if (shape.key == 0 || (plans.size() >= most_plans && !plans.contains(shape.key))) return nullptr;
  Plan& plan = plans[shape.key];
  if (plan.key == 0) {
    plan.key = shape.key;
    plan.size = shape.size;
    plan.text = text;
    plan.forward_conv = shape.forward_conv;
  }
  return &plan;
}

void remember_plan(std::uint64_t handle, Plan* plan) {
  const std::lock_guard lock(interpose::table_lock());
  Slot* chosen = nullptr;
  for (Slot& slot : slots_of(handle)) {
    if (slot.handle == handle || (chosen == nullptr && slot.handle == 0)) chosen = &slot;
  }
  if (chosen == nullptr) return;
  chosen->plan = plan;
  chosen->handle = plan == nullptr ? 0 : handle;
}

Plan* find_plan(std::uint64_t handle) {
  for (const Slot& slot : slots_of(handle)) {
    if (slot.handle == handle) return slot.plan;
  }
  return nullptr;
}

}  // namespace gpugap::preload
