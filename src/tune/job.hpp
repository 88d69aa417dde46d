#pragma once

#include "tune/launch.hpp"
#include "tune/request.hpp"

namespace gpugap::tune {

/// Whether those settings have a fix that may change the result.
bool alters_answer(const Parameters& changes);

/// A whole command: the job under some settings.
struct Variant {
  Names launcher;  ///< With any wrapper.
  Start start;
  Names fixes;

  /// All of it, with that name for gpugap.
  Names words(const std::string& gpugap) const;
  /// For the user's own job script.
  Names lines() const;
};

/// The user's job, and how it is started under other settings.
class Job {
 public:
  /// Throws InputError.
  Job(const Request& request, const Allocation& allocation);

  const Request& request() const { return request_; }
  const Code& code() const { return *code_; }
  const Folder& folder() const { return folder_; }
  const Parallelism& parallelism() const { return parallelism_; }
  /// The resources that its trials may use.
  std::int64_t nodes() const;
  std::int64_t cores() const { return nodes() * allocation_.cores_per_node; }
  std::int64_t gpus() const;
  bool stays_on_this_node() const;
  bool is_setting(const std::string& name) const;

  /// What the command line says of the job, until learn_from() has its first run.
  const Run& as_written() const { return as_written_; }
  void learn_from(const Run& first);
  /// Gives a run its settings and its lines, and the counts that its log lacks.
  void record_settings(Run& run, const Parameters& changes) const;

  Variant variant(const Parameters& changes) const;
  /// The same for a trial: shortened to `length`, with its paths adapted to the scratch copy.
  Variant prepared(const Parameters& changes, Count length) const;

 private:
  Names command_for(const Parameters& changes) const;
  void find_code();
  void guess_as_written();
  void place(Variant& variant, const Launch& launch, const Parameters& changes) const;

  const Request& request_;
  Allocation allocation_;
  Folder folder_;
  Launch written_;
  std::unique_ptr<Code> code_;
  std::ptrdiff_t wrapper_words_ = 0;  ///< Ahead of a known code, as for choosing its GPU.
  std::string input_;
  Parallelism assumed_, parallelism_;
  Run as_written_;
};

}  // namespace gpugap::tune
