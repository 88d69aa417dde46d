#include "report/html/markup.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/display.hpp"
#include "support/text.hpp"

namespace gpugap::html {
namespace {

class Renderer {
 public:
  void operator()(const Document::Heading& heading) { put(tag("h3", heading.text)); }

  void operator()(const Document::Paragraph& paragraph) {
    if (paragraph.label.empty()) {
      put(tag("p", paragraph.text));
    } else if (paragraph.label == "warning") {
      put(tag("p.warning", tag("strong", "Warning") + " " + paragraph.text));
    } else {
      notes_.emplace_back(paragraph.label, paragraph.text);
    }
  }

  void operator()(const Document::Table& table) {
    const auto row_of = [&](const Names& cells, const std::string& name) {
      Html row;
      for (std::size_t i = 0; i < cells.size(); ++i)
        row += tag(name + (table.alignment[i] == 'r' ? ".number" : ".words"), cells[i]);
      return tag("tr", row);
    };
    Html body;
    for (const Names& cells : table.rows) body += row_of(cells, "td");
    put(tag(table.rows.size() > 20 ? "div.scroll.long" : "div.scroll",
            tag("table", tag("thead", row_of(table.header, "th")) + tag("tbody", body))));
  }

  Html finish() {
    put({});
    return page_;
  }

 private:
  void put(const Html& block) { page_ += fact_list(std::exchange(notes_, {})) + block; }

  Html page_;
  Facts notes_;
};

}  // namespace

Html::Html(const std::string& text) {
  std::string spaced = text;
  std::ranges::replace(spaced, '\t', ' ');
  for (const std::string_view line : split(spaced, '\n')) {
    for (const char letter : printable(line)) {
      if (contains("&<>\"", {&letter, 1})) {
        markup_ += fmt::format("&#{};", static_cast<int>(letter));
      } else {
        markup_ += letter;
      }
    }
    markup_ += '\n';
  }
  markup_.pop_back();
}

Html Html::trusted(std::string markup) {
  Html html;
  html.markup_ = std::move(markup);
  return html;
}

Html& Html::operator+=(const Html& more) {
  markup_ += more.markup_;
  return *this;
}

Html operator+(Html left, const Html& right) {
  left += right;
  return left;
}

Attribute::Attribute(const char* key, double number)
    : name(key), value(fmt::format("{:.5g}", number)) {}

Html tag(std::string_view name, const Html& content, std::initializer_list<Attribute> attributes) {
  const std::string_view element = name.substr(0, name.find('.'));
  std::string start(element);
  if (element != name) {
    std::string classes(name.substr(element.size() + 1));
    std::ranges::replace(classes, '.', ' ');
    start += " class=\"" + classes + '"';
  }
  for (const Attribute& attribute : attributes) {
    if (!attribute.value.empty())
      start += fmt::format(" {}=\"{}\"", attribute.name, Html(attribute.value).markup());
  }
  // Mail servers break very long lines.
  const bool ends_line =
      contains(" div p tr dd g rect line circle section ", fmt::format(" {} ", element));
  return Html::trusted(
      fmt::format("<{}>{}</{}>{}", start, content.markup(), element, ends_line ? "\n" : ""));
}

Html part(const std::string& title, const Html& content) {
  return content.empty() ? Html() : tag("h3", title) + content;
}

Html folded(const Html& summary, const Html& content, bool open) {
  if (content.empty()) return {};
  return tag("details", tag("summary", summary) + content, {{"open", open ? "open" : ""}});
}

Html fact_list(const Facts& facts) {
  Html items;
  for (const auto& [label, text] : facts) {
    if (!text.empty()) items += tag("dt", label) + tag("dd", text);
  }
  return items.empty() ? items : tag("dl", items);
}

Facts facts_of(const Parameters& values) {
  Facts facts;
  for (const auto& [key, value] : values) {
    std::string text = to_label(value);
    if (const auto* number = std::get_if<double>(&value)) text = fmt::format("{:.6g}", *number);
    if (const auto* names = std::get_if<Names>(&value)) text = join(*names, "\n");
    facts.emplace_back(key, text);
  }
  return facts;
}

Html render(const Document& document) {
  Renderer renderer;
  for (const auto& block : document.blocks) std::visit(renderer, block);
  return renderer.finish();
}

}  // namespace gpugap::html
