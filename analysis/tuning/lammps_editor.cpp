#include "tuning/lammps_editor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "process/environment.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tuning/inputs.hpp"

namespace gpugap::lammps {
namespace {

using namespace tune;

constexpr std::string_view triple_quote = R"(""")";
constexpr std::size_t none = std::string::npos;

struct Command {
  std::string typed;   ///< With the lines that continue it, or that its triple quotes span.
  std::string joined;  ///< As LAMMPS parses it.
};

std::vector<Command> commands_in(const std::string& script) {
  std::vector<Command> commands;
  bool goes_on = false;
  bool is_quoted = false;
  for (const std::string_view line : split(script, '\n')) {
    if (!goes_on) commands.emplace_back();
    auto& [typed, joined] = commands.back();
    typed.append(line).append("\n");
    for (auto at = line.find(triple_quote); at != none; at = line.find(triple_quote, at + 3))
      is_quoted = !is_quoted;
    const bool is_continued = trim(line).ends_with('&');
    std::string part =
        is_continued ? std::string(line.substr(0, line.rfind('&'))) : std::string(line) + "\n";
    // LAMMPS takes a word processor's quotes for plain ones.
    for (const char* curly : {"\u201c", "\u201d"}) replace_all(part, curly, "\"");
    for (const char* curly : {"\u2018", "\u2019"}) replace_all(part, curly, "'");
    joined += part;
    goes_on = is_quoted || is_continued;
  }
  return commands;
}

struct Word {
  std::size_t begin;  ///< Inside its quotes.
  std::string text;
  std::string quote;
};
using Words = std::vector<Word>;

/// Up to its comment. A formula in $( ) may hold blanks.
Words words_of(const std::string& command) {
  constexpr std::string_view blanks = " \t\n\v\f";
  Words words;
  for (std::size_t at = command.find_first_not_of(blanks); at != none && command[at] != '#';) {
    std::string quote = command.substr(at, command.compare(at, 3, triple_quote) == 0 ? 3 : 1);
    if (!contains("\"'", quote.substr(0, 1))) quote.clear();
    at += quote.size();
    std::size_t end = quote.empty() ? at : std::min(command.find(quote, at), command.size());
    for (int depth = 0; quote.empty() && end < command.size() && command[end] != '#'; ++end) {
      if (depth == 0 && blanks.find(command[end]) != none) break;
      if (command[end] == '(' && (depth > 0 || (end > at && command[end - 1] == '$'))) ++depth;
      if (command[end] == ')' && depth > 0) --depth;
    }
    words.push_back({at, command.substr(at, end - at), quote});
    at = command.find_first_not_of(blanks, end + quote.size());
  }
  return words;
}

/// What a script's variables hold, as far as that is plain without running it.
class Variables {
 public:
  struct Text {
    std::string text;     ///< A variable that is not known stays as it is.
    bool is_sure = true;  ///< Else a loop or a branch may make it another.
  };

  void define(const std::string& name, const std::string& style, const Names& values,
              bool is_in_branch) {
    if (style == "delete") known_.erase(name);
    const bool is_list = is_among(style, "index world universe");
    const auto earlier = known_.find(name);
    if (values.empty() || (is_list && earlier != known_.end())) return;
    Text value = expand(style == "getenv" ? environment(values[0].c_str()) : values[0]);
    const bool is_plain = is_list || is_among(style, "string getenv") ||
                          (style == "equal" && parse_integer(value.text));
    if (!is_plain) value = {"${" + name + "}", false};
    value.is_sure &= values.size() == 1 && !is_in_branch && earlier == known_.end();
    // Of two branches, the one with an absolute path is the one to guard against.
    if (!is_in_branch || earlier == known_.end() || !earlier->second.text.starts_with('/'))
      known_[name].text = value.text;
    known_[name].is_sure = value.is_sure;
  }

  Text expand(const std::string& word) const {
    Text result;
    for (std::size_t at = 0, end = 0; at < word.size(); at = end) {
      end = at + 1;
      if (word[at] != '$') {
        result.text += word[at];
        continue;
      }
      const bool has_braces = word[end] == '{' && word.find('}', at) != none;
      end = has_braces ? word.find('}', at) + 1 : at + 2;
      const auto found =
          known_.find(has_braces ? word.substr(at + 2, end - at - 3) : word.substr(at + 1, 1));
      result.text += found == known_.end() ? word.substr(at, end - at) : found->second.text;
      result.is_sure &= found != known_.end() && found->second.is_sure;
    }
    return result;
  }

 private:
  std::map<std::string, Text> known_;
};

enum class Use { reads, writes, either };

Use use_of(const Words& words, std::size_t at) {
  const std::string& command = words[0].text;
  if (command.starts_with("write_") || command.ends_with("_write") ||
      is_among(command, "dump restart log"))
    return Use::writes;
  if (command == "shell") {
    const std::string& program = words[1].text;
    if (at == 1 || (program == "cp" && at + 1 < words.size())) return Use::reads;
    return is_among(program, "cd cp mkdir mv rm rmdir") ? Use::writes : Use::either;
  }
  const bool reads = command.starts_with("read_") || command.ends_with("_coeff") ||
                     command.ends_with("_style") || words[at - 1].text == "input" ||
                     is_among(command, "include jump molecule plugin rerun variable");
  return reads ? Use::reads : Use::either;
}

/// With computes of its own, since a new thermo_style would undo the script's thermo_modify.
std::string short_runs(std::int64_t steps) {
  const std::string print = fmt::format(
      "fix gpugap all print 1 \"{} $(c_gpugap_pe:%.10g) $(c_gpugap_ke:%.10g) $(atoms)\"\n"
      "run 0\nunfix gpugap\n",
      marker);
  return fmt::format(
      "compute gpugap_pe all pe\ncompute gpugap_ke all ke\n{0}run {1}\nrun {2}\n{0}quit\n", print,
      warm_up_steps, steps);
}

/// Shortens a script and those that it calls, and keeps their output inside the directory.
class ScriptEditor {
 public:
  ScriptEditor(Start& start, const Folder& folder, Count length, const std::string& main_file)
      : start_(start), folder_(folder), length_(length) {
    own_names_[key_of(main_file)] = edited_input;
    const Names& words = start.words;
    for (std::size_t at = 0; at + 2 < words.size(); ++at) {
      if (!is_among(words[at], "-var -v")) continue;
      Names values{folder.from_a_copy(words[at + 2])};
      if (at + 3 < words.size() && !words[at + 3].starts_with('-')) values.push_back(words[at + 3]);
      variables_.define(words[at + 1], "index", values, false);
    }
  }

  // A jump may skip a run, so each is shortened, and the first that is reached ends the job.
  std::string edit(const std::string& script) {
    std::string edited;
    bool has_quit = false;
    for (const auto& [typed, joined] : commands_in(script)) {
      const Words words = words_of(joined);
      const std::string name = words.size() > 1 ? words[0].text : "";
      has_quit = has_quit && name != "label";
      if (has_quit) continue;
      if (const std::int64_t steps = name == "run" ? steps_for(words[1].text) : 0; steps > 0) {
        edited += short_runs(steps);
        has_quit = true;
        if (!start_.cut_to.empty()) continue;
        start_.cut_to = fmt::format("{} of its first run, after {} warm-up steps",
                                    counted(steps, "step"), warm_up_steps);
      } else {
        const std::string now = with_paths_inside(joined, "");
        edited += now == joined ? typed : now;
      }
    }
    return edited;
  }

  Names unprotected() const { return {unprotected_.begin(), unprotected_.end()}; }

 private:
  /// 0 to leave the run as it is.
  std::int64_t steps_for(const std::string& word) const {
    if (!length_) return 0;
    const auto [text, is_sure] = variables_.expand(word);
    return std::min(*length_, parse_integer(is_sure ? text : "").value_or(*length_));
  }

  /// `outer` is the quote around a command that is part of another.
  std::string with_paths_inside(const std::string& command, const std::string& outer) {
    const Words words = words_of(command);
    if (words.size() < 2) return command;
    const std::string& name = words[0].text;
    std::string edited;
    std::size_t copied = 0;
    Names values;
    for (std::size_t at = 1; at < words.size(); ++at) {
      const auto& [begin, text, quote] = words[at];
      if (is_among(words[at - 1].text, "if elif") || (name == "print" && at == 1)) continue;
      std::string now;
      if (is_among(name, "if run") && !quote.empty()) {
        now = with_paths_inside(text, quote);
      } else if (name == "shell" && words.size() == 2 && !quote.empty()) {
        now = with_paths_inside("shell " + text, quote).substr(name.size() + 1);
      } else {
        now = path_for(words, at);
      }
      if (at > 2) values.push_back(now);
      if (now == text) continue;
      if (quote.empty() && now.find_first_of(" \t#") != none)
        now = fmt::format("{0}{1}{0}", outer == "\"" ? '\'' : '"', now);
      edited += command.substr(copied, begin - copied) + now;
      copied = begin + text.size();
    }
    if (name == "variable" && words.size() > 2)
      variables_.define(words[1].text, words[2].text, values, !outer.empty());
    has_changed_directory_ |= name == "shell" && words[1].text == "cd";
    return edited + command.substr(copied);
  }

  /// What is to stand in a word's place. Most are no paths, and stay.
  std::string path_for(const Words& words, std::size_t at) {
    const std::string& word = words[at].text;
    const auto [path, is_sure] = variables_.expand(word);
    const bool is_absolute = path.starts_with('/') && path.size() > 1;
    if (has_changed_directory_ && !is_absolute) return word;
    if (at == 1 && is_among(words[0].text, "include jump") && is_sure) {
      if (const auto copy = edited_copy(path)) return *copy;
    }
    if (!is_absolute && !contains(path, "../")) return word;
    const Use use = use_of(words, at);
    if (const auto own = own_names_.find(key_of(path));
        own != own_names_.end() && words[0].text != "variable")
      return own->second;
    if (use != Use::reads && folder_.is_outside(path)) {
      if (use == Use::writes) return own_name(path);
      std::error_code ignored;
      if (words[0].text != "shell" && !std::filesystem::is_directory(path, ignored))
        return stand_in(path);
      unprotected_.insert(path);
    }
    const std::string found = folder_.from_a_copy(path);
    if (found == path) return word;
    // A variable that changes must stay in the word.
    return is_sure || word.starts_with('$') ? found : folder_.from_a_copy(word);
  }

  std::string key_of(const std::string& path) const {
    return (folder_.path() / path).lexically_normal();
  }

  /// One that is no file of the user's. Its ending and wildcards stay, as they choose the format.
  std::string own_name(const std::string& path) {
    std::string name = fmt::format("gpugap-{}-{}", ++names_given_, file_name(path));
    std::ranges::replace_if(
        name,
        [](char letter) {
          return contains(" \t#$&'\"(){}", {&letter, 1});
        },
        '_');
    return own_names_[key_of(path)] = name;
  }

  /// A fix may read its file or write it, and a copy serves both. A large one is an earlier output.
  std::string stand_in(const std::string& path) {
    constexpr std::size_t most_bytes = std::size_t{16} << 20U;
    std::string name = own_name(path);
    if (const std::size_t bytes = stored_bytes(path); bytes > 0 && bytes <= most_bytes)
      start_.files[name] = read_file(path, most_bytes);
    return name;
  }

  /// Absent if the script needs no change, or is not there before the job has made it.
  std::optional<std::string> edited_copy(const std::string& path) {
    if (const auto own = own_names_.find(key_of(path)); own != own_names_.end()) return own->second;
    if (stored_bytes(path) == 0) return std::nullopt;
    std::string name = own_name(path);
    const std::string script = text_in(path);
    const std::string edited = edit(script);
    if (trim(edited) == trim(script)) {
      own_names_.erase(key_of(path));
      return std::nullopt;
    }
    start_.files[name] = edited;
    return name;
  }

  Start& start_;
  const Folder& folder_;
  Count length_;
  Variables variables_;
  std::map<std::string, std::string> own_names_;  ///< So that what was written can be read back.
  int names_given_ = 0;
  std::set<std::string> unprotected_;
  bool has_changed_directory_ = false;  ///< Then it is not known where a relative path leads.
};

}  // namespace

EditedScript edit_script(const std::string& file, Start& start, const Folder& folder,
                         Count length) {
  ScriptEditor editor(start, folder, length, file);
  std::string text = editor.edit(text_in(file));
  return {std::move(text), editor.unprotected()};
}

}  // namespace gpugap::lammps
