#include "sources/logs/xml_tags.hpp"

#include <expat.h>

#include "support/text.hpp"

namespace gpugap {
namespace {

XmlTag& tag_in(void* data) { return *static_cast<XmlTag*>(data); }

void on_opening(void* data, const char* name, const char** attributes) {
  tag_in(data).name = name;
  for (; *attributes != nullptr; attributes += 2)
    tag_in(data).attributes[attributes[0]] = trim(attributes[1]);
}

void on_closing(void* data, const char* name) {
  // An empty element both opens and closes.
  if (tag_in(data).name.empty()) tag_in(data) = {.name = name, .closes = true};
}

void on_text(void* data, const char* text, int length) { tag_in(data).text.append(text, length); }

}  // namespace

XmlTags::XmlTags(const std::string& block) : opening_("<" + block + ">") {}

void XmlTags::read(std::string_view line, const std::function<void(const XmlTag&)>& visit) {
  while (line.starts_with('<')) {
    const std::string_view piece = line.substr(0, line.find('<', 1));
    if (const XmlTag tag = parse(piece); !tag.name.empty()) visit(tag);
    line.remove_prefix(piece.size());
  }
}

XmlTag XmlTags::parse(std::string_view piece) {
  if (!parser_) parser_.reset(XML_ParserCreate(nullptr), XML_ParserFree);
  XML_Parser parser = parser_.get();
  XML_ParserReset(parser, "UTF-8");
  XML_SetHashSalt(parser, 1);  // Or it asks the system for one at every tag.
  XML_Parse(parser, opening_.data(), static_cast<int>(opening_.size()), XML_FALSE);

  XmlTag tag;
  XML_SetUserData(parser, &tag);
  XML_SetElementHandler(parser, on_opening, on_closing);
  XML_SetCharacterDataHandler(parser, on_text);
  // It always ends in an error, since a piece is no whole document.
  XML_Parse(parser, piece.data(), static_cast<int>(piece.size()), XML_TRUE);
  tag.text = trim(tag.text);
  return tag;
}

}  // namespace gpugap
