#pragma once

#include <vector>

#include "workloads/common/transfers.hpp"

namespace gpugap {

/// The precision that the case names, or fp32 where the processor has nothing faster.
Precision precision_for(const Context& context, bool convolution);
std::string name_of(Precision precision);
/// For the record, if that is not the one named.
RunDetails precision_note(const Context& context, Precision precision);

double element_of(Backend& device, Array array, Index i);
/// This rank's share of `elements`.
Range own_elements(const Context& context);

/// The seed of one of a workload's inputs.
inline std::uint64_t stream_of(const Parameters& parameters, int input) {
  return scramble(parameters.integer("seed")) + input;
}

/// A computation's arrays on the device, kept and moved as `data` and `allocate` say.
class Operands {
 public:
  explicit Operands(const Context& context);

  /// Allocates the tensor, and fills it with its part of a seeded batch.
  void add_input(Tensor& tensor, Index first_item, int input, Index first_element = 0);
  /// `tensor` must stay where it is: its memory may change with every pass.
  void set_output(Tensor& tensor);
  /// Zeros, which are neither input nor output.
  void add_scratch(Tensor& tensor);

  void begin_pass();
  void end_pass();

  /// Makes the next pass start from an output of NaNs, so that what it leaves unwritten is seen.
  void poison_output() { poisons_ = true; }
  /// One element of the output, from where the pass left it.
  double output_at(Index i) const;

 private:
  struct Input {
    Buffer on_device, on_host;
    std::size_t bytes;
  };

  Context context_;
  Transfers transfers_;
  RoutineId allocate_;
  bool through_host_, reallocates_;
  bool poisons_ = false;
  std::vector<Input> inputs_;
  std::vector<Buffer> scratch_;
  Tensor* output_ = nullptr;
  Buffer output_memory_ = no_buffer(), host_output_ = no_buffer();
};

}  // namespace gpugap
