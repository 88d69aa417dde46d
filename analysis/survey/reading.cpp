#include "survey/reading.hpp"

#include <algorithm>
#include <mutex>

#include "sources/source.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "survey/in_parallel.hpp"
#include "survey/summarise.hpp"

namespace gpugap::survey {
namespace {

/// Job directories hold HDF5 files of many gigabytes, and a results file is read whole.
constexpr std::size_t largest_unnamed_results = 64U << 20U;

/// A wave function or a trajectory. Zeros alone show nothing: UTF-16 has them, and so has a log
/// that two nodes wrote to.
bool is_binary(std::string_view start) {
  constexpr std::size_t sample_bytes = 1U << 14U;
  const auto is_control = [](unsigned char byte) { return byte > 0 && byte < '\a'; };
  const auto is_rich_in_them = [&](std::string_view sample) {
    return 200 * std::ranges::count_if(sample, is_control) > std::ssize(sample);
  };
  // A record of Fortran's may begin with a long stretch of zeros.
  return is_rich_in_them(start.substr(0, sample_bytes)) ||
         is_rich_in_them(start.substr(start.size() - std::min(start.size(), sample_bytes)));
}

/// Manuals and tutorials quote logs.
bool is_a_document(const FoundFile& file, std::string_view start) {
  if (file.was_named) return false;
  const std::string name = lower_case(file.name());
  // A log of molecular dynamics may end in .md too.
  return name.starts_with("readme") || name.ends_with(".rst") || name.ends_with(".ipynb") ||
         (name.ends_with(".md") && (contains(start, "```") || contains(start, "~~~")));
}

struct Attempt {
  std::vector<Output> outputs;
  std::string fault;
  bool is_deferred = false;
};

template <class Read>
void try_to(Attempt& attempt, const FoundFile& file, const Read& read) {
  try {
    read();
  } catch (const UnrecognisedInput&) {
    attempt.fault = file.name().starts_with("slurm-") ? "found no timings in this output of a job"
                                                      : "found no timings";
  } catch (const std::exception& error) {
    // One odd file must not end the survey of a month.
    std::string_view message = error.what();
    if (message.starts_with(file.path + ": ")) message.remove_prefix(file.path.size() + 2);
    attempt.fault = message;
  }
}

Input open_found(const FoundFile& file) {
  Input input = open_input(file.path);
  if (!file.was_named) input.most_bytes = largest_unnamed_results;
  input.may_be_pasted = false;
  return input;
}

void read_if_a_log(const FoundFile& file, Attempt& attempt) {
  Input input = open_found(file);
  const Source& source = source_of(input);
  attempt.is_deferred = !source.is_streamed;
  if (attempt.is_deferred) return;
  if (is_binary(input.stream->peek())) throw InputError("it is not text, and of no known format");
  if (is_a_document(file, input.stream->peek())) throw InputError("it is documentation");
  attempt.outputs = summarise(file, source.read(input));
  for (Output& output : attempt.outputs) output.is_a_log = true;
}

/// The other files, one by one. A profile waits for those of its other ranks.
class SerialReader {
 public:
  void read(const FoundFile& file, Attempt& attempt) {
    if (!waiting_.empty() && waiting_[0].file->directory != file.directory) finish();
    Input input = open_found(file);
    Contents contents = source_of(input).read(input);
    auto first = std::ranges::find_if(
        waiting_, [&](const Waiting& each) { return each.contents.goes_with(contents); });
    if (first == waiting_.end()) {
      first = waiting_.insert(first, {&file, &attempt, std::move(contents)});
    } else {
      first->contents.recording->add(std::move(*contents.recording));
    }
    if (first->contents.recording && first->contents.recording->lacks_ranks()) return;
    sum_up(*first);
    waiting_.erase(first);
  }

  void finish() {
    std::ranges::for_each(waiting_, sum_up);
    waiting_.clear();
  }

 private:
  struct Waiting {
    const FoundFile* file;
    Attempt* attempt;
    Contents contents;
  };

  static void sum_up(Waiting& each) {
    try_to(*each.attempt, *each.file, [&] {
      each.attempt->outputs = summarise(*each.file, std::move(each.contents));
      if (each.attempt->outputs.empty()) throw InputError("it holds no run that was executed");
    });
  }

  std::vector<Waiting> waiting_;
};

}  // namespace

std::vector<Output> read_outputs(Walk& walk) {
  const std::vector<FoundFile>& files = walk.files;
  std::vector<Attempt> attempts(files.size());
  in_parallel(files.size(), [&](std::size_t i) {
    try_to(attempts[i], files[i], [&] { read_if_a_log(files[i], attempts[i]); });
  });
  SerialReader others;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (attempts[i].is_deferred)
      try_to(attempts[i], files[i], [&] { others.read(files[i], attempts[i]); });
  }
  others.finish();

  std::vector<Output> outputs;
  for (std::size_t i = 0; i < files.size(); ++i) {
    std::ranges::move(attempts[i].outputs, std::back_inserter(outputs));
    if (!attempts[i].fault.empty()) walk.skipped.push_back({files[i].path, attempts[i].fault});
  }
  return outputs;
}

Runs read_again(const Output& output) {
  static std::mutex one_at_a_time;
  std::unique_lock lock(one_at_a_time, std::defer_lock);
  if (!output.is_a_log) lock.lock();
  Input input = open_found(output.file);
  Contents contents = source_of(input).read(input);
  complete(contents);
  return std::move(contents.runs);
}

}  // namespace gpugap::survey
