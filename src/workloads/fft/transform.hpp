#pragma once

#include <memory>
#include <vector>

#include "workloads/common/exchanger.hpp"
#include "workloads/fft/layout.hpp"

namespace gpugap::fft {

/// This rank's share of a batch of transforms. All arrays lie on the context's device.
class Transform {
 public:
  Transform(const Context& context, const Layout& layout);

  /// Leaves the signal as it was.
  void forward(std::byte* signal, std::byte* spectrum, std::byte* scratch);
  /// Spoils the spectrum. The result is the signal times the size of the grid.
  void inverse(std::byte* spectrum, std::byte* signal);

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
    Communicator::Blocks forward_blocks, inverse_blocks;
  };

  void transform(Step& step, Direction direction, std::byte* in, std::byte* out);
  void execute(const Step& step, FftPlan& plan, Direction direction, std::byte* in, std::byte* out);
  void reorder(const Transpose& transpose, Direction direction, std::byte* spread, std::byte* packed);

  Backend& device_;
  Profile& profile_;
  Index element_bytes_;
  RoutineId fft_, pack_, unpack_, plan_;
  Exchanger exchanger_;
  std::vector<Step> steps_;
};

}  // namespace gpugap::fft
