#include "sources/pytorch/shapes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/text.hpp"

namespace gpugap::pytorch {
namespace {

/// An operator's inputs by their position. One that was not recorded is empty.
class Inputs {
 public:
  explicit Inputs(const TraceEvent& call) : call_(call) {}

  Integers sizes(std::size_t at) const { return entry(call_.sizes, at); }
  std::string value(std::size_t at) const { return entry(call_.values, at); }
  bool is_complex(std::size_t at) const { return contains(entry(call_.types, at), "complex"); }

  /// From "[1, 1]" or "1".
  Integers numbers(std::size_t at) const {
    std::string list = value(at);
    std::erase_if(list,
                  [](char letter) { return letter == '[' || letter == ']' || letter == ' '; });
    Integers all;
    for (const std::string_view part : split(list, ',')) {
      if (const auto number = parse_integer(part)) all.push_back(*number);
    }
    return all;
  }

  /// Whether that dimension, and not the last, is the one that is contiguous.
  bool is_contiguous_in(std::size_t at, std::size_t dimension) const {
    const Integers strides = entry(call_.strides, at);
    return dimension < strides.size() && strides[dimension] == 1 && strides.back() != 1;
  }

  const char* precision(std::size_t at) const {
    const std::string type = entry(call_.types, at);
    if (contains(type, "BFloat16")) return "bf16";
    if (contains(type, "Half")) return "fp16";
    if (contains(type, "double")) return "fp64";
    return contains(type, "float") ? "fp32" : "other";
  }

 private:
  template <class T>
  static T entry(const std::vector<T>& list, std::size_t at) {
    return at < list.size() ? list[at] : T();
  }

  const TraceEvent& call_;
};

/// A row-major GEMM is the column-major one with its operands swapped.
std::string gemm(const Inputs& inputs, std::size_t left) {
  const Integers a = inputs.sizes(left);
  const Integers b = inputs.sizes(left + 1);
  if (a.size() < 2 || a.size() > 3 || b.size() != a.size()) return "";
  const std::size_t rows = a.size() - 2;
  return fmt::format("m={} n={} k={}{} precision={}{}{}{}", b.back(), a[rows], a.back(),
                     rows > 0 && a[0] != 1 ? fmt::format(" batch={}", a[0]) : "",
                     inputs.precision(left), inputs.is_complex(left) ? " complex=true" : "",
                     inputs.is_contiguous_in(left + 1, rows) ? " transpose_a=true" : "",
                     inputs.is_contiguous_in(left, rows) ? " transpose_b=true" : "");
}

/// The backward operator has the same inputs, after the output's gradient.
std::string convolution(const Inputs& inputs, std::size_t first, const std::string& pass) {
  const Integers image = inputs.sizes(first);
  const Integers filter = inputs.sizes(first + 1);
  if (image.size() < 3 || filter.size() != image.size() || filter[1] <= 0 ||
      inputs.value(first + 6) != "False")  // Transposed, or not recorded.
    return "";
  std::string text =
      fmt::format("batch={} channels_in={} channels_out={} image={} filter={}", image[0], image[1],
                  filter[0], to_label(Integers(image.begin() + 2, image.end())),
                  to_label(Integers(filter.begin() + 2, filter.end())));
  std::size_t at = first + 3;
  for (const auto& [key, usual] : {std::pair{"stride", 1}, {"padding", 0}, {"dilation", 1}}) {
    Integers each = inputs.numbers(at++);
    if (each.empty()) return "";
    each.resize(image.size() - 2, each.back());
    if (each != Integers(each.size(), usual)) text += fmt::format(" {}={}", key, to_label(each));
  }
  if (image[1] != filter[1]) text += fmt::format(" groups={}", image[1] / filter[1]);
  const bool channels_last =
      inputs.is_contiguous_in(first, 1) || inputs.is_contiguous_in(first + 1, 1);
  return text + fmt::format(" pass={} layout={} precision={}{}", pass,
                            channels_last ? "nhwc" : "nchw", inputs.precision(first),
                            first == 0 && !inputs.sizes(2).empty() ? " bias=true" : "");
}

/// By which of the gradients it is asked for.
std::string backward_pass(const Inputs& inputs) {
  const std::string mask = inputs.value(10);
  if (mask.starts_with("[False")) return "backward_filter";
  return mask.starts_with("[True, False") ? "backward_data" : "backward";
}

std::string transform(const Inputs& inputs, std::string_view kind) {
  Integers others = inputs.sizes(0);
  Integers grid;
  for (const std::int64_t dimension : inputs.numbers(1)) {
    if (dimension < 0 || dimension >= std::ssize(others)) return "";
    grid.push_back(std::exchange(others[dimension], 1));
  }
  if (grid.empty() || (kind == "c2r" && inputs.numbers(3).empty())) return "";
  if (kind == "c2r") grid.back() = inputs.numbers(3)[0];
  double batch = 1;
  for (const std::int64_t length : others) batch *= static_cast<double>(length);
  return fmt::format("grid={} batch={:.0f} transform={} precision={}", to_label(grid), batch,
                     kind == "c2c" ? "c2c" : "r2c", inputs.precision(0));
}

}  // namespace

std::string shape_of(const TraceEvent& call) {
  constexpr std::string_view of_transforms = "aten::_fft_";
  if (call.sizes.empty()) return "";
  const Inputs inputs(call);
  const std::string_view name = call.name;
  if (name == "aten::mm" || name == "aten::bmm") return gemm(inputs, 0);
  if (name.starts_with("aten::addmm") || name == "aten::baddbmm" ||
      name == "aten::_addmm_activation")
    return gemm(inputs, 1);
  if (name == "aten::convolution") return convolution(inputs, 0, "forward");
  if (name == "aten::convolution_backward") return convolution(inputs, 1, backward_pass(inputs));
  return name.starts_with(of_transforms) ? transform(inputs, name.substr(of_transforms.size()))
                                         : "";
}

}  // namespace gpugap::pytorch
