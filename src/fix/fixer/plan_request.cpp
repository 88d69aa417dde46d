#include "fixer/plan_request.hpp"

#include <algorithm>

namespace gpugap::fix {

void PlanRequest::add_length(std::int64_t length) {
  longest = std::max(longest, length);
  points *= static_cast<double>(length);
}

template <class T>
void PlanRequest::read_array(std::size_t at, int count, bool holds_lengths) {
  const T* values = again.as<const T*>(at);
  key.push_back(values == nullptr ? 0 : 1);
  if (values == nullptr) return;
  const std::span all(values, count);
  key.insert(key.end(), all.begin(), all.end());
  for (const T length : holds_lengths ? all : all.first(0)) add_length(length);
  const auto bytes = std::as_bytes(all);
  again.words[at] = reinterpret_cast<Word>(arrays_.emplace_back(bytes.begin(), bytes.end()).data());
}

PlanRequest::PlanRequest(const Call& call, bool is_fortran)
    : key{call.binding->name_key}, again(call) {
  constexpr int highest_rank = 8;
  int rank = 0;
  std::size_t at = is_fortran ? 1 : 0;
  const auto integer = [&] {
    const int value = is_fortran ? *call.as<const int*>(at) : call.integer(at);
    key.push_back(value);
    return value;
  };
  for (const char* letter = hook_of(call).arguments; *letter != '\0' && is_readable;
       ++letter, ++at) {
    switch (*letter) {
      case 'i': integer(); break;
      case 'l': key.push_back(call.words[at]); break;
      case 'x': add_length(integer()); break;
      case 'X': add_length(static_cast<std::int64_t>(key.emplace_back(call.words[at]))); break;
      case 'r':
        rank = integer();
        is_readable = rank >= 0 && rank <= highest_rank;
        break;
      case 'n': read_array<int>(at, rank, false); break;
      case 'N': read_array<int>(at, rank, true); break;
      case 'L': read_array<std::int64_t>(at, rank, false); break;
      case 'M': read_array<std::int64_t>(at, rank, true); break;
      case 'd': read_array<int>(at, 3 * rank, true); break;
      case 'D': read_array<std::int64_t>(at, 3 * rank, true); break;
      case 'I': input = call.words[at]; break;
      case 'O': output = call.words[at]; break;
      case 'w':
        work_bytes = call.as<std::size_t*>(at);
        key.push_back(work_bytes == nullptr ? 0 : 1);
        if (work_bytes != nullptr) {
          again.words[at] = reinterpret_cast<Word>(arrays_.emplace_back(sizeof *work_bytes).data());
        }
        break;
      default: break;
    }
  }
}

}  // namespace gpugap::fix
