#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <random>

#include "report/formats.hpp"
#include "results/journal.hpp"
#include "results/results_store.hpp"
#include "runs.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace gpugap {
namespace {

std::string json_of(const Runs& runs) { return runs_to_json(analyse_each(runs)); }

gpugap::Run full_run(const std::string& id) {
  gpugap::Run run =
      run_of(id, Device::gpu,
             {timed("fft", Kind::fft, 0.25, 2), timed("fft_x", Kind::fft, 0.125, 2, "fft")});
  run.parameters =
      run.parameters.with({{"gamma", true}, {"on_host", Names{}}, {"word", "\u00e9"}, {"x", 0.5}});
  run.details.annotate({{"long", std::string(100'000, 'x')}, {"many", Integers(20'000, 7)}});
  run.samples_s = {0.25, 0.5, 0.125};
  run.verified = false;
  run.routines[1].gpu_calls = 0;
  run.bindings = {{.host = "n1", .cpus = "0-3", .cores = 4}, {.host = "n2", .gpu_uuid = "GPU-1"}};
  run.by_rank = {{1, 2, 3, 4}, {5, 6, 7, 8}, {2, 2, 2, 2}};
  return run;
}

TEST(ResultsFile, WritingAndReadingChangesNothing) {
  const Results written{.job = {{"command", "gpugap run"}},
                        .runs = {full_run("a"), {.id = "b", .status = Status::skipped}}};
  const Results read = decode_results(encode_results(written), "r.h5");
  EXPECT_EQ(json_of(read.runs), json_of(written.runs));
  EXPECT_EQ(read.job, written.job);
  EXPECT_EQ(read.runs[0].by_rank.gpu_s, written.runs[0].by_rank.gpu_s);
  EXPECT_EQ(read.runs[0].bindings[1].gpu_uuid, "GPU-1");
  EXPECT_EQ(read.runs[0].bindings[1].cores, std::nullopt);
}

gpugap::Run random_full_run(std::mt19937& random) {
  const auto up_to = [&](std::size_t most) { return random() % (most + 1); };
  const auto number = [&] {
    return std::ldexp(static_cast<double>(random()), static_cast<int>(up_to(60)) - 70);
  };
  const auto perhaps = [&] { return up_to(3) == 0 ? Seconds() : Seconds(number()); };
  const auto text = [&] {
    std::string made;
    for (std::size_t i = up_to(6); i > 0; --i)
      made += std::array{"a", " ", "/", "\"", "\u00e9", "\n"}.at(up_to(5));
    return made;
  };
  gpugap::Run run{.id = "run" + text(),
                  .name = text(),
                  .note = text(),
                  .source = text(),
                  .device = static_cast<Device>(up_to(1)),
                  .status = Status::incomplete,
                  .wall_s = perhaps(),
                  .setup_s = perhaps()};
  run.details.annotate({{"text", text()},
                        {"number", number()},
                        {"flag", up_to(1) == 0},
                        {"list", Names(up_to(2), text())}});
  for (std::size_t i = up_to(5); i > 0; --i) {
    run.samples_s.push_back(number());
    run.routines.push_back(
        {.name = std::to_string(i) + text(),
         .kind = static_cast<Kind>(up_to(10)),
         .parent = run.routines.empty() ? "" : run.routines[0].name,
         .role = static_cast<Role>(up_to(2)),
         .calls = static_cast<std::int64_t>(random()) << 20,
         .wall_s = perhaps(),
         .gpu_s = perhaps(),
         .path = up_to(1) == 0 || run.routines.empty() ? "" : "key" + std::to_string(i)});
    run.routines.back().details.annotate(run.details.by_name());
  }
  run.bindings.resize(up_to(3), {.host = text()});
  for (std::size_t i = 0; i < run.bindings.size() * run.routines.size(); ++i) {
    for (auto* table : {&run.by_rank.wall_s, &run.by_rank.gpu_s, &run.by_rank.calls})
      table->push_back(number());
  }
  return run;
}

TEST(ResultsFile, RandomRunsComeBackAsTheyWere) {
  std::mt19937 random(5);
  for (int i = 0; i < 100; ++i) {
    const gpugap::Run written = random_full_run(random);
    const Runs read = decode_results(encode_results({.runs = {written}}), "r.h5").runs;
    EXPECT_EQ(json_of(read), json_of({written}));
    EXPECT_EQ(read[0].by_rank.calls, written.by_rank.calls);
    EXPECT_EQ(read[0].by_rank.wall_s, written.by_rank.wall_s);
  }
}

TEST(ResultsFile, RefusesAnyTruncationAndACircularTree) {
  gpugap::Run run = full_run("a");
  const std::string image = encode_results({.runs = {run}});
  for (std::size_t size = 8; size < image.size(); size += image.size() / 17) {
    EXPECT_THROW(decode_results(image.substr(0, size), "r.h5"), InputError) << size;
  }
  run.routines[0].parent = "fft_x";
  EXPECT_THROW(decode_results(encode_results({.runs = {run}}), "r.h5"), InputError);
}

TEST(ResultsFile, RefusesAnyChangedByteAndAnyBlockOfZeros) {
  const std::string image = encode_results({.runs = {full_run("a")}});
  constexpr std::size_t edge = 100;
  for (std::size_t at = 0; at < image.size(); ++at) {
    if (at > edge && at + edge < image.size() && at % 499 != 0) continue;
    std::string damaged = image;
    damaged[at] = static_cast<char>(~image[at]);
    ASSERT_THROW(decode_results(damaged, "r.h5"), InputError) << at;
    std::fill_n(&damaged[at], std::min<std::size_t>(4096, image.size() - at), '\0');
    if (damaged != image) {
      ASSERT_THROW(decode_results(damaged, "r.h5"), InputError) << at;
    }
  }
}

Results recovered(const std::string& path, std::string* damage = nullptr) {
  Results results = decode_results(read_file(path, max_results_bytes), path);
  const std::string found = add_journal(path, results);
  if (damage != nullptr) *damage = found;
  return results;
}

Results new_job() { return {.job = {{"case_fingerprint", "f"}}}; }

TEST(ResultsStore, ADamagedByteInTheJournalCostsAtMostItsOwnRun) {
  const std::string path = testing::TempDir() + "gpugap-" + std::to_string(getpid()) + "-hurt.h5";
  const Results job = new_job();
  replace_file(path, encode_results(job));
  for (const char* id : {"a", "b", "c"}) append_to_journal(path, job.job, {.id = id});
  const std::string whole = read_file(journal_of(path), max_results_bytes);
  const std::size_t entry = whole.size() / 3;
  constexpr std::size_t edge = 40, length_digits = 16;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    if (at % entry > edge && at % entry + edge < entry && at % 997 != 0) continue;
    std::string damaged = whole;
    damaged[at] = static_cast<char>(whole[at] ^ 1);
    std::ofstream(journal_of(path)) << damaged;
    std::string damage;
    std::string ids;
    for (const gpugap::Run& run : recovered(path, &damage).runs) ids += run.id;
    const bool in_a_run = at % entry >= length_digits;
    ASSERT_EQ(ids, in_a_run ? std::string("abc").erase(at / entry, 1) : "abc") << at;
    ASSERT_EQ(damage.empty(), !in_a_run) << at;
  }
  std::filesystem::remove(journal_of(path));
  std::filesystem::remove(path);
}

TEST(ResultsStore, RecoversEveryFinishedRunAndIgnoresHalfAnEntry) {
  const std::string path = testing::TempDir() + "gpugap-" + std::to_string(getpid()) + ".h5";
  ResultsStore store(OutputFile({path}), new_job());
  EXPECT_FALSE(std::filesystem::exists(path));
  for (const char* id : {"a", "b", "c"}) store.add(full_run(id));
  append_to_file(path + ".journal", "0000000000099999half", path);
  EXPECT_EQ(recovered(path).runs.size(), 3);

  store.save();
  EXPECT_FALSE(std::filesystem::exists(path + ".journal"));
  EXPECT_EQ(decode_results(read_file(path, max_results_bytes), path).runs.size(), 3);
  std::filesystem::remove(path);
}

TEST(ResultsStore, WritesTheSameRunsWheneverItIsSavedOrResumed) {
  const std::string path = testing::TempDir() + "gpugap-" + std::to_string(getpid()) + "-grown.h5";
  Runs expected;
  Results found = new_job();
  for (int job = 0; job < 3; ++job) {
    ResultsStore store(OutputFile({path, true}), found);
    for (int run = 0; run < 20; ++run) {
      store.add(expected.emplace_back(full_run(std::to_string(expected.size()))));
      if (run % 7 == job) store.save();
    }
    found = recovered(path);
    EXPECT_EQ(json_of(found.runs), json_of(expected));
    EXPECT_GT(found.job.number("saving_s"), 0);
  }
  std::filesystem::remove(path);
  std::filesystem::remove(path + ".journal");
}

}  // namespace
}  // namespace gpugap
