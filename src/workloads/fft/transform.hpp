#pragma once

#include <array>
#include <memory>
#include <vector>

#include "exchange/exchanger.hpp"
#include "exchange/shared_array.hpp"
#include "workloads/common/workload.hpp"
#include "workloads/fft/spec/layout.hpp"

namespace gpugap::fft {

/// This rank's share of a batch of transforms. All arrays lie on the context's device. Results are
/// left in one of two work arrays, and last until the next call.
class Transform {
 public:
  Transform(const Context& context, const Layout& layout);

  /// Both are collective.
  void allocate();
  void release();
  void fill_work(unsigned char byte);

  /// Leaves the signal as it was, and returns the spectrum. inverse() or release() must follow.
  std::byte* forward(std::byte* signal);
  /// Transforms the spectrum back: the result is the signal times the size of the grid.
  std::byte* inverse();

  /// False if the case asked for it and the system refused.
  bool shares_memory() const { return exchanger_.shares_memory(); }
  /// False if none of the plans that it keeps has that choice.
  bool use_streaming_stores(bool wanted);
  /// How the library does each stage.
  Parameters methods() const;

 private:
  struct Step {
    std::string name;
    RoutineId routine{};
    FftShape shape;
    std::unique_ptr<FftPlan> plan;
    std::string method;
    std::optional<Transpose> transpose;
    std::optional<Communicator> ranks;
    Pattern forward_blocks, inverse_blocks;
  };

  std::byte* work(std::size_t which) const;
  void transform(Step& step, Direction direction, std::byte* in, std::byte* out);
  template <class Use>
  void with_plan(Step& step, Direction direction, const Use& use);
  bool is_fused(const Step& step) const {
    return step.transpose && shared_[0] && !device_.is_gpu();
  }
  void transform_in_transit(Step& step, Direction direction);
  std::byte* array_of(const Transpose& transpose, Index peer, std::size_t which) const;
  BlockCopy block_between(const Transpose& transpose, Index from, Index to, std::byte* spread,
                          std::byte* packed) const;
  void transpose(const Step& step, Direction direction);
  void reorder(const Transpose& transpose, Direction direction);
  void copy_in_place(const Transpose& transpose, Direction direction);
  void copy_block(const Transpose& transpose, Index from, Index to, std::byte* spread,
                  std::byte* packed, Direction direction);

  Backend& device_;
  Profile& profile_;
  Communicator pool_;
  Index element_bytes_;
  std::size_t work_bytes_;
  RoutineId pack_, unpack_, plan_;
  Exchanger exchanger_;
  std::vector<Step> steps_;
  std::array<Buffer, 2> own_{no_buffer(), no_buffer()};
  std::array<std::optional<SharedArray>, 2> shared_;
  std::size_t current_ = 0;  ///< The work array that holds the data.
};

}  // namespace gpugap::fft
