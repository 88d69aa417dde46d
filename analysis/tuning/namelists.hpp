#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpugap::tune {

/// A file of Fortran namelists, to be given back with a few values changed.
class Namelists {
 public:
  /// `file` is for messages. The functions throw InputError if their namelist is missing or open.
  Namelists(std::string text, std::string file);

  /// Without its quotes.
  std::optional<std::string> value(std::string_view list, std::string_view key) const;
  void set(std::string_view list, std::string_view key, std::string_view value);
  void set_text(std::string_view list, std::string_view key, std::string value);

  const std::string& text() const { return text_; }

 private:
  struct Span {
    std::size_t begin;
    std::size_t end;
  };

  /// From its name to its closing slash.
  Span find(std::string_view list) const;
  /// Each value that the key is given, with its quotes.
  std::vector<Span> values(std::string_view list, std::string_view key) const;

  std::string text_;
  std::string file_;
};

}  // namespace gpugap::tune
