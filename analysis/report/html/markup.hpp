#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/document.hpp"
#include "support/display.hpp"

namespace gpugap::html {

/// A piece of a page. Every string that becomes one is escaped, so users' names stay text.
class Html {
 public:
  Html() = default;
  Html(const std::string& text);
  Html(const char* text) : Html(std::string(text)) {}
  /// For the project's own markup only.
  static Html trusted(std::string markup);

  Html& operator+=(const Html& more);
  bool empty() const { return markup_.empty(); }
  const std::string& markup() const { return markup_; }

 private:
  std::string markup_;
};

Html operator+(Html left, const Html& right);

struct Attribute {
  Attribute(const char* key, std::string text) : name(key), value(std::move(text)) {}
  /// A coordinate.
  Attribute(const char* key, double number);

  const char* name;
  std::string value;
};

/// `name` may end in classes, as "p.note.small" does.
Html tag(std::string_view name, const Html& content = {},
         std::initializer_list<Attribute> attributes = {});

// These give nothing where there is no content.

/// A heading over its content.
Html part(const std::string& title, const Html& content);
/// Content that a click on `summary` shows.
Html folded(const Html& summary, const Html& content, bool open = false);
using Facts = std::vector<std::pair<std::string, std::string>>;
Html fact_list(const Facts& facts);
Facts facts_of(const Parameters& values);

Html render(const Document& document);

}  // namespace gpugap::html
