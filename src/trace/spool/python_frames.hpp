#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// CPython's frames, read from outside the interpreter. Both the program and the supervisor do so.
namespace gpugap::spool {

/// Offsets in the interpreter's structures, on a 64-bit machine.
struct PythonLayout {
  int thread_frame;
  int via_cframe;  ///< -1 if the thread points straight to its frame.
  int frame_code;
  int frame_caller;
  int code_name;
  int code_file;
  int code_line;
  int ascii_text;
  int other_text;
};

inline constexpr int oldest_python = 10;
inline constexpr std::array<PythonLayout, 6> python_layouts{{
    {24, -1, 32, 24, 112, 104, 40, 48, 72},
    {56, 8, 32, 48, 128, 112, 72, 48, 72},
    {56, 0, 0, 8, 128, 112, 68, 40, 56},
    {72, -1, 0, 8, 128, 112, 68, 40, 56},
    {72, -1, 0, 8, 128, 112, 68, 40, 56},
    {72, -1, 0, 8, 128, 112, 68, 40, 56},
}};

struct PythonThread {
  std::uint64_t state;  ///< 0 in a thread that runs no Python.
  std::uint64_t code_type;
  std::uint32_t version;       ///< An index of python_layouts.
  std::uint32_t longer_heads;  ///< The bytes that a free-threaded build adds to each object.

  const PythonLayout& layout() const { return python_layouts[version % python_layouts.size()]; }
};

/// Code objects, the innermost first.
struct PythonStack {
  std::size_t depth;
  std::array<std::uint64_t, 256> codes;
};

/// `read(address, to, bytes)` is false where there is no memory, as a frame may be half made.
template <class Read>
void walk_python(const PythonThread& thread, PythonStack& stack, const Read& read) {
  const PythonLayout& layout = thread.layout();
  std::uint64_t frame = 0;
  stack.depth = 0;
  if (thread.state == 0 || !read(thread.state + layout.thread_frame, &frame, sizeof frame)) return;
  if (layout.via_cframe >= 0 && !read(frame + layout.via_cframe, &frame, sizeof frame)) return;
  std::array<std::uint64_t, 7> words{};
  while (frame != 0 && stack.depth < stack.codes.size() && read(frame, &words, sizeof words)) {
    constexpr std::uint64_t tag_bits = 7;
    stack.codes[stack.depth++] = words[layout.frame_code / 8] & ~tag_bits;
    frame = words[layout.frame_caller / 8];
  }
}

}  // namespace gpugap::spool
