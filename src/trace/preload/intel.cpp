#include <cstdio>

#include "preload/hook.hpp"

// MKL's own interface for transforms, and oneDNN.
namespace gpugap::preload {
namespace {

constexpr Treatment transform{Family::fft, Group::fft};
constexpr Treatment planning{Family::fft, Group::fft, Use::plan};

/// By the library's own word for its kind, since the numbers differ between releases.
void label_primitive(const Arguments& call, Label& label) {
  static constinit Symbol descriptor_of("dnnl_primitive_get_primitive_desc");
  static constinit Symbol query("dnnl_primitive_desc_query");
  static constinit Symbol word_for("dnnl_prim_kind2str");
  constexpr int query_of_kind = 2;
  const void* descriptor = nullptr;
  int kind = 0;
  auto* spell = call.sibling<const char*(int)>(word_for);
  if (spell == nullptr ||
      !call.ask<int(Word, const void**)>(descriptor_of, call.words[0], &descriptor) ||
      !call.ask<int(const void*, int, int, int*)>(query, descriptor, query_of_kind, 0, &kind)) {
    return;
  }
  const std::string_view word = spell(kind);
  if (word.ends_with("convolution")) label.group = Group::conv;
  if (word == "matmul" || word == "inner_product") label.group = Group::blas;
  static __thread std::array<char, 48> name;
  std::snprintf(name.data(), name.size(), "oneDNN %s", spell(kind));
  label.name = name.data();
  label.name_key = key_of(label.name);
}

constexpr Treatment primitive{
    .family = Family::blas, .group = Group::kernel, .relabel = label_primitive};

}  // namespace

// clang-format off
GPUGAP_HOOK(6, DftiCommitDescriptor, planning)
GPUGAP_HOOK(6, DftiComputeForward, transform) GPUGAP_HOOK(6, DftiComputeBackward, transform)
GPUGAP_HOOK(6, dnnl_primitive_execute, primitive)
// clang-format on

}  // namespace gpugap::preload
