#include <array>

#include "workloads/common/dense_record.hpp"
#include "workloads/common/limits.hpp"
#include "workloads/common/operands.hpp"
#include "workloads/workloads.hpp"

namespace gpugap {
namespace {

class GemmWorkload final : public Workload {
 public:
  explicit GemmWorkload(const Context& context)
      : context_(context),
        run_(context.parameters),
        own_(share_of(run_.integer("batch"), context.ranks.size(), context.ranks.rank())),
        precision_(precision_for(context, false)),
        components_(run_.flag("complex") ? 2 : 1),
        batched_(run_.flag("batched")),
        stored_padded_(run_.flag("stored_padded")),
        operands_(context),
        gemm_(context.profile.declare({"gemm", Kind::blas})),
        padding_(context.profile.declare({"padding"})),
        stored_(matrices(1)),
        padded_(matrices(run_.integer("pad"))) {
    operands_.add_input(stored_[0], run_.flag("shared_a") ? 0 : own_.first, 0);
    operands_.add_input(stored_[1], own_.first, 1);
    operands_.set_output(stored_[2]);
    for (std::size_t i = 0; i < 3; ++i) {
      if (is_padded(i)) operands_.add_scratch(padded_.at(i));
    }
    if (stored_padded_) pad_inputs();
    const Index multiple = run_.integer("pad");
    const auto size = [&](const char* key) { return round_up(run_.integer(key), multiple); };
    const auto stride = [&](std::size_t i) { return padded_.at(i).item_size() / components_; };
    product_ = {.complex = components_ == 2,
                .transpose_a = run_.flag("transpose_a"),
                .m = size("m"),
                .n = size("n"),
                .k = size("k"),
                .lda = padded_[0].points / components_,
                .ldb = padded_[1].points / components_,
                .ldc = size("m"),
                .transpose_b = run_.flag("transpose_b"),
                .conjugate = false,
                .precision = precision_,
                .batch = batched_ ? own_.count : 1,
                .stride_a = run_.flag("shared_a") ? 0 : stride(0),
                .stride_b = stride(1),
                .stride_c = stride(2),
                .tensor_cores = run_.flag("tensor_cores"),
                .search = run_.is("algorithm", "search")};
  }

  void pass() override {
    operands_.begin_pass();
    if (!stored_padded_) pad_inputs();
    multiply();
    if (is_padded(2) && (!stored_padded_ || checking_)) copy(stored_[2], padded_[2]);
    operands_.end_pass();
  }

  Check check() override {
    checking_ = true;
    operands_.poison_output();
    pass();
    const Method method = context_.device.last_gemm();
    const auto k = static_cast<double>(run_.integer("k"));
    const double terms = k * static_cast<double>(components_);
    std::vector<double> differences;
    for (const Index at : sample_positions(stored_[2].size(), k))
      differences.push_back(operands_.output_at(at) - direct(at));

    Check check =
        check_samples(context_, differences, terms, tolerance_of(precision_, terms, method));
    check.details.add(precision_note(context_, precision_));
    record_method(method, context_.device.kernels_of([&] { multiply(); }), check.details);
    const auto total = [&](double own) { return context_.ranks.sum(own); };
    record_limits(
        context_,
        {.operations = total(2 * terms * static_cast<double>(stored_[2].size())),
         .bytes_read = total(static_cast<double>(stored_[0].bytes() + stored_[1].bytes())),
         .bytes_written = total(static_cast<double>(stored_[2].bytes()))},
        precision_, check.details);
    return check;
  }

  Parameters choices() const override { return {{"precision", name_of(precision_)}}; }

 private:
  /// A, B and C. A complex number counts as two rows.
  std::array<Tensor, 3> matrices(Index multiple) const {
    const auto matrix = [&](Index items, const char* rows, const char* columns, bool transposed) {
      const auto size = [&](const char* key) { return round_up(run_.integer(key), multiple); };
      return Tensor{{nullptr, precision_},
                    items,
                    size(transposed ? rows : columns),
                    size(transposed ? columns : rows) * components_};
    };
    return {matrix(run_.flag("shared_a") ? 1 : own_.count, "m", "k", run_.flag("transpose_a")),
            matrix(own_.count, "k", "n", run_.flag("transpose_b")),
            matrix(own_.count, "m", "n", false)};
  }

  bool is_padded(std::size_t i) const {
    return padded_.at(i).item_size() != stored_.at(i).item_size();
  }

  void copy(const Tensor& to, const Tensor& from) {
    const auto timed = context_.profile.scope(padding_, context_.device.clock());
    context_.device.copy_tensor(to, from);
  }

  void pad_inputs() {
    for (std::size_t i = 0; i < 2; ++i) {
      if (is_padded(i)) copy(padded_.at(i), stored_.at(i));
    }
  }

  void multiply() {
    if (own_.count == 0) return;
    // One timer for the loop: one for each call would cost more than a small product does.
    const Index calls = batched_ ? 1 : own_.count;
    const auto timed = context_.profile.scope(gemm_, context_.device.clock(), calls);
    const auto array = [&](std::size_t i, Index offset) {
      return (is_padded(i) ? padded_ : stored_).at(i).array.from(offset * components_).data;
    };
    for (Index i = 0; i < calls; ++i) {
      product_.a = array(0, i * product_.stride_a);
      product_.b = array(1, i * product_.stride_b);
      product_.c = array(2, i * product_.stride_c);
      context_.device.gemm(product_);
    }
  }

  Complex element(int which, Index item, Index row, Index column, bool transposed) const {
    if (transposed) std::swap(row, column);
    const Index at = stored_.at(which).at(item, column, row * components_);
    const auto value = [&](Index i) { return stored_value(stream_of(run_, which), i, precision_); };
    return {value(at), components_ == 2 ? value(at + 1) : 0};
  }

  double direct(Index at) const {
    const Tensor& c = stored_[2];
    const Index item = own_.first + at / c.item_size();
    const Index column = at % c.item_size() / c.points;
    const Index row = at % c.points / components_;
    const Index item_of_a = run_.flag("shared_a") ? 0 : item;
    Complex sum;
    for (Index i = 0, k = run_.integer("k"); i < k; ++i) {
      sum = sum + element(0, item_of_a, row, i, product_.transpose_a) *
                      element(1, item, i, column, product_.transpose_b);
    }
    return at % components_ == 0 ? sum.re : sum.im;
  }

  Context context_;
  const Parameters& run_;
  Range own_;
  Precision precision_;
  Index components_;
  bool batched_, stored_padded_;
  bool checking_ = false;
  Operands operands_;
  RoutineId gemm_, padding_;
  std::array<Tensor, 3> stored_, padded_;
  Gemm product_;
};

}  // namespace

std::unique_ptr<Workload> make_gemm(const Context& context) {
  return std::make_unique<GemmWorkload>(context);
}

}  // namespace gpugap
