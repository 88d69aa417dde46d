#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "spool/layout.hpp"

namespace gpugap::preload {

inline std::uint64_t mix(std::uint64_t key, std::uint64_t value) {
  const std::uint64_t product = (key ^ value) * 0x9e3779b97f4a7c15 + 1;
  return product ^ (product >> 29U);
}

std::uint64_t key_of(std::string_view text);

/// The shape of a library's plan, kept for the calls that run it.
struct Plan {
  std::uint64_t key = 0;
  double size = 1;
  std::string text;
  bool forward_conv = false;
  std::atomic<bool> has_run{false};
};

/// The sizes of a call. Most calls need only its key, so text is written only where it is wanted.
class Shape {
 public:
  explicit Shape(std::string* text = nullptr) : text_(text) {}

  void number(const char* name, std::int64_t value) {
    key = mix(key, value);
    if (text_ != nullptr) write(name, std::to_string(value));
  }
  /// A number that the call's cost grows with.
  void length(const char* name, std::int64_t value) {
    size *= static_cast<double>(value);
    number(name, value);
  }
  void word(const char* name, const char* value) {
    key = mix(key, key_of(value));
    if (text_ != nullptr) write(name, value);
  }
  /// Left out of the text if false, as a case may leave it out.
  void flag(const char* name, bool value) {
    key = mix(key, value ? 2 : 3);
    if (text_ != nullptr && value) write(name, "true");
  }
  void lengths(const char* name, std::span<const std::int64_t> values);
  // Null is a plan whose shape is not known.
  void plans(Plan* plan);
  void runs(Plan* plan);

  std::uint64_t key = 0;  ///< 0 if the call has no shape.
  double size = 1;
  bool forward_conv = false;
  bool repeat = false;

 private:
  void same_as(const Plan& plan);
  void write(const char* name, const std::string& value);

  std::string* text_;
};

/// The one Plan with this shape, for the life of the process. Null past a limit.
Plan* plan_of(const Shape& shape, const std::string& text);
/// Null forgets the handle.
void remember_plan(std::uint64_t handle, Plan* plan);
Plan* find_plan(std::uint64_t handle);

}  // namespace gpugap::preload
