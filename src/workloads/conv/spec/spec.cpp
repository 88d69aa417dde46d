#include <fmt/format.h>

#include "results/facts.hpp"
#include "support/kernel_names.hpp"
#include "support/text.hpp"
#include "workloads/conv/spec/geometry.hpp"
#include "workloads/dense_specs.hpp"

namespace gpugap {
namespace {

using conv::Geometry;

constexpr Index max_indexed = 2147483647;

bool is_legacy_algorithm(const Parameters& run) {
  return !run.is("algorithm", "heuristic") && !run.is("algorithm", "search") &&
         !run.is("algorithm", "im2col");
}

std::optional<Objection> object_to_shape(const Parameters& run) {
  const std::size_t rank = run.integers("image").size();
  for (const std::string key : {"filter", "stride", "padding", "dilation"}) {
    const std::size_t given = run.integers(key).size();
    if (given != rank && (given != 1 || key == "filter")) {
      return Objection{key,
                       fmt::format("{} has {} lengths, and the image has {}", key, given, rank)};
    }
  }
  const Geometry layer(run);
  if (layer.channels_in % layer.groups != 0 || layer.channels_out % layer.groups != 0) {
    return Objection{"groups", "groups must divide both channels_in and channels_out"};
  }
  if (std::ranges::min(layer.output) == 0)
    return Objection{"filter", "the filter is larger than the padded image"};
  const double points =
      std::max({product_of(run.integers("image")), product_of(layer.stated(layer.output)),
                product_of(run.integers("filter"))});
  if (points > max_indexed)
    return Objection{"image", "one channel has more than the limit of 2^31 points"};
  if (auto large = object_to_size("channels_out", {layer.channels_out, layer.channels_in},
                                  product_of(run.integers("filter"))))
    return large;
  return object_to_size(
      "batch", {run.integer("batch"), std::max(layer.channels_in, layer.channels_out)}, points);
}

std::optional<Objection> object_to_conv(const Parameters& run) {
  if (auto objection = object_to_shape(run)) return objection;
  if (run.integer("pad") > 1 && run.integer("groups") > 1)
    return Objection{"pad", "channels in groups cannot be padded"};
  if (run.is("device", "cpu")) return std::nullopt;
  if (is_legacy_algorithm(run) && run.is("api", "graph")) {
    return Objection{"algorithm",
                     fmt::format("the algorithm {} needs api = \"legacy\"", run.text("algorithm"))};
  }
  if (run.is("algorithm", "im2col") && (!run.is("pass", "forward") || run.integer("streams") > 1)) {
    return Objection{"algorithm", "on a GPU, im2col does only the forward pass, on one stream"};
  }
  return std::nullopt;
}

void resolve_conv(Parameters& run) {
  const Geometry layer(run);
  run["stride"] = layer.stated(layer.stride);
  run["padding"] = layer.stated(layer.padding);
  run["dilation"] = layer.stated(layer.dilation);
}

MemoryNeed conv_memory(const Parameters& run) {
  const Geometry layer(run);
  const auto batch = static_cast<double>(divide_up(run.integer("batch"), run.integer("ranks")));
  const auto bytes = [&](Index multiple) {
    const auto size = [&](Index channels, const Geometry::Axes& points) {
      return static_cast<double>(round_up(channels, multiple) * Geometry::volume(points));
    };
    return element_bytes(run) *
           (batch *
                (size(layer.channels_in, layer.image) + size(layer.channels_out, layer.output)) +
            static_cast<double>(layer.channels_out) * size(layer.group_in(), layer.filter));
  };
  // oneDNN keeps blocked copies of what is channels-first.
  const bool copies = run.integer("pad") > 1 || !run.is("compute_layout", "same") ||
                      (run.is("device", "cpu") && run.is("layout", "nchw"));
  return dense_memory(run, bytes(1) + (copies ? bytes(run.integer("pad")) : 0), bytes(1));
}

PassEffort conv_effort(const Parameters& run) {
  const Geometry layer(run);
  return on_own_device(
      run, {.operations = 2 * product_of({run.integer("batch"), layer.channels_out,
                                          Geometry::volume(layer.output), layer.filter_length()})});
}

/// Changes that often help only together, so they are tried a second time.
void add_shape_remedies(const Parameters& run, int round, std::vector<Remedy>& list) {
  const Geometry layer(run);
  const Index batch = divide_up(run.integer("batch"), run.integer("ranks"));
  if (const Index fits = max_indexed / layer.largest_item();
      fits > 0 && divide_up(batch, run.integer("split")) > fits) {
    list.push_back({.finding = "large_tensor",
                    .changes = {{"split", divide_up(batch, fits)}},
                    .text = "Split the batch, so that no tensor exceeds 2^31 elements. cuDNN: one "
                            "call for each part. PyTorch: call the layer on each of x.chunk(n), "
                            "and do not torch.cat the results.",
                    .round = round});
  }
  const std::string other = run.is("layout", "nchw") ? "nhwc" : "nchw";
  const std::string format = other == "nhwc" ? "torch.channels_last" : "torch.contiguous_format";
  if (round == 0)
    list.push_back({.finding = "layout_conversion",
                    .changes = {{"compute_layout", other}},
                    .text = fmt::format(
                        "Convert to {} and back around every call. cuDNN: cudnnTransformTensor. "
                        "PyTorch: x.to(memory_format={}), and the reverse on the result.",
                        other, format),
                    .alternative = true});
  list.push_back({.finding = "layout_conversion",
                  .changes = {{"layout", other}, {"compute_layout", "same"}},
                  .text = fmt::format(
                      "Keep the data in {} throughout. cuDNN: describe the tensors and the filter "
                      "in that layout. PyTorch: .to(memory_format={}) on the model and its input.",
                      other, format),
                  .round = round});
  constexpr Index multiple = 8;
  const auto padded = [&](Index channels) { return round_up(channels, multiple); };
  const Index pairs = layer.channels_in * layer.channels_out;
  const Index padded_pairs = padded(layer.channels_in) * padded(layer.channels_out);
  // No kernel is fast enough to make up for more than eight times the work.
  if (layer.groups == 1 && padded_pairs > pairs && padded_pairs / multiple <= pairs) {
    list.push_back({.finding = "unaligned_channels",
                    .changes = {{"pad", multiple}},
                    .text = "Pad the channels to a multiple of 8 with zeros. cuDNN: describe the "
                            "padded copies. PyTorch: F.pad the input and the weight.",
                    .round = round});
  }
  if (run.flag("bias") && run.is("pass", "forward")) {
    list.push_back({.finding = "unfused_bias",
                    .changes = {{"fuse_bias", true}},
                    .text = "Add the bias in the convolution's own kernel. cuDNN: a pointwise add "
                            "in the same graph, or cudnnConvolutionBiasActivationForward. PyTorch: "
                            "torch.compile, or fold it into the next layer.",
                    .round = round});
  }
}

std::vector<Remedy> conv_remedies(const Parameters& run, const Headroom& headroom) {
  std::vector<Remedy> list =
      first_dense_remedies(run, "cuDNN: cudnnSetConvolutionMathType(CUDNN_TENSOR_OP_MATH).");
  list.insert(list.begin(), {.finding = "planning_in_loop",
                             .changes = {{"plan", "once"}},
                             .text = "Make the plan once. cuDNN: keep the descriptors and the work "
                                     "space. PyTorch: does so already, for shapes that repeat."});
  if (run.is("algorithm", "im2col")) return list;
  // With a pass of seconds, the search comes first: each trial ahead of it would take as long.

  const bool takes_seconds = headroom.details.get(facts::bytes).value_or(0) >
                             1e9 * headroom.details.get(facts::gb_per_s).value_or(0);
  if (!takes_seconds) add_shape_remedies(run, 0, list);
  const std::string search = "PyTorch: torch.backends.cudnn.benchmark = True.";
  const Geometry layer(run);
  // The legacy calls reach FFT algorithms that the graph API's heuristics leave out.
  if (divide_up(run.integer("batch"), run.integer("split")) * layer.largest_item() <= max_indexed) {
    list.push_back(
        {.finding = "slow_algorithm",
         .changes = {{"algorithm", "search"}, {"api", "legacy"}},
         .text =
             "Choose the algorithm by timing. cuDNN: cudnnFindConvolution*AlgorithmEx. " + search});
  }
  list.push_back(
      {.finding = "slow_algorithm",
       .changes = {{"algorithm", "search"}, {"api", "graph"}, {"streams", std::int64_t{1}}},
       .text = "Choose the engine by timing. cuDNN: time the graph API's heuristic results, on one "
               "stream. " +
               search});
  add_shape_remedies(run, 1, list);

  // The patches must not dwarf the output that they are made for.
  if (layer.filter_length() <= 2 * layer.group_out()) {
    list.push_back(
        {.finding = "slow_algorithm",
         .changes = {{"algorithm", "im2col"},
                     {"pad", std::int64_t{1}},
                     {"split", std::int64_t{1}},
                     {"streams", std::int64_t{1}}},
         .text = "Do it as a matrix multiplication, with the bias as one more row. In place of "
                 "cuDNN: im2col, then cublasLtMatmul. PyTorch: F.unfold, then F.linear."});
  }
  add_precision_remedy(headroom, list);
  return list;
}

Key lengths_key(std::string name, std::optional<Value> fallback, double min, std::string help) {
  const std::size_t fewest = fallback ? 1 : 2;
  return {.name = std::move(name),
          .type = KeyType::lengths,
          .defines = Defines::work,
          .fallback = std::move(fallback),
          .min = min,
          .max = 1 << 28,
          .min_lengths = fewest,
          .help = std::move(help)};
}

Key count_key(std::string name, double max, std::string help) {
  return {
      .name = std::move(name), .fallback = std::int64_t{1}, .max = max, .help = std::move(help)};
}

void describe_conv(Run& run) {
  for (const std::string& kernel : run.details.get(facts::kernels).value_or(Names())) {
    if (converts_layout(kernel)) run.details.set(facts::converts_layout, true);
  }
}

}  // namespace

WorkloadSpec conv_spec() {
  return {
      .name = "conv",
      .summary = "one pass of a convolution layer",
      .keys = with_dense_keys({
          size_key("batch", "how many images", std::int64_t{1}),
          size_key("channels_in", "the input's channels"),
          size_key("channels_out", "the output's channels"),
          lengths_key("image", std::nullopt, 1, "the input's lengths"),
          lengths_key("filter", std::nullopt, 1, "the filter's lengths"),
          lengths_key("stride", Integers{1}, 1,
                      "the filter's step over the image; one number serves for all dimensions"),
          lengths_key("padding", Integers{0}, 0, "zeros on each side"),
          lengths_key("dilation", Integers{1}, 1, "the step between the filter's points"),
          size_key("groups", "the number of channel groups", std::int64_t{1}),
          flag_key("bias", Defines::work, false,
                   "add a bias in the forward pass; the backward passes ignore it"),
          choice_key("pass", {"forward", "backward_data", "backward_filter"}, "what is computed",
                     Defines::work),
          choice_key("layout", {"nchw", "nhwc"}, "how the program keeps its tensors"),
          choice_key("compute_layout", {"same", "nchw", "nhwc"},
                     "a layout to convert to and from in every call"),
          choice_key("api", {"graph", "legacy"}, "which of cuDNN's interfaces"),
          choice_key("algorithm",
                     {"heuristic", "search", "im2col", "implicit_gemm", "implicit_precomp_gemm",
                      "gemm", "direct", "fft", "fft_tiling", "winograd", "winograd_nonfused",
                      "algo_0", "algo_1", "algo_3"},
                     "cuDNN's first choice, its fastest by timing, a matrix multiplication, or a "
                     "legacy algorithm"),
          count_key("streams", 64, "CUDA streams that share the batch"),
          count_key("split", 1 << 20, "calls that share the batch, one after another"),
          count_key("pad", 256,
                    "round the channels up to a multiple of this, by copies in every call"),
          flag_key("fuse_bias", Defines::way, false,
                   "a GPU adds the bias in the convolution's call; a CPU always does"),
          choice_key("plan", {"once", "every_call"}, "when the plan and its work space are made"),
      }),
      .object = object_to_conv,
      .max_ranks = one_rank_per_item,
      .resolve = resolve_conv,
      .memory = conv_memory,
      .effort = conv_effort,
      .remedies = conv_remedies,
      .describe = describe_conv};
}

}  // namespace gpugap
