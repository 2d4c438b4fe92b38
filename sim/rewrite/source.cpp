#include "source.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace warp::sim::rewrite {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || letter == '_' || (letter >= 'A' && letter <= 'Z') ||
         is_digit(letter) || letter == '$' || (letter & 0x80) != 0;
}

char* end_of_quoted(char* at) {
  const char quote = *at++;
  while (*at != quote && *at != '\n' && *at != '\0') {
    at += *at == '\\' && at[1] != '\0' ? 2 : 1;
  }
  return *at == quote ? at + 1 : at;
}

char* end_of_raw_string(char* quote) {
  const std::string closer = ')' + std::string(quote + 1, std::strcspn(quote + 1, "(")) + '"';
  char* const found = std::strstr(quote, closer.c_str());
  return found != nullptr ? found + closer.size() : quote + std::strlen(quote);
}

char* end_of_number(char* at) {
  while (is_word_letter(*at) || *at == '.' || (*at == '\'' && is_word_letter(at[1])) ||
         ((*at == '+' || *at == '-') && std::strchr("eEpP", at[-1]) != nullptr)) {
    ++at;
  }
  return at;
}

char* end_of_token(char* at) {
  if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
    return end_of_number(at);
  }
  if (is_word_letter(*at)) {
    char* const start = at;
    while (is_word_letter(*at)) {
      ++at;
    }
    const bool raw = *at == '"' && at[-1] == 'R' && start + std::strspn(start, "uUL8") == at - 1;
    return raw ? end_of_raw_string(at) : at;
  }
  if (*at == '"' || *at == '\'') {
    return end_of_quoted(at);
  }
  if (*at == '.' && at[1] == '.' && at[2] == '.') {
    return at + 3;
  }
  const bool pair = (at[1] == '=' && std::strchr("=!<>+-*/%&|^", *at) != nullptr) ||
                    (at[1] == *at && std::strchr(":&|+-", *at) != nullptr) ||
                    (*at == '-' && at[1] == '>');
  return at + (pair ? 2 : 1);
}

std::string unquoted(const char* quote, const char* end) {
  std::string text;
  for (const char* at = quote + 1; at < end - 1; ++at) {
    if (*at == '\\' && is_digit(at[1])) {  // Clang writes bytes beyond ASCII in octal.
      text += static_cast<char>(std::strtol(std::string(at + 1, 3).c_str(), nullptr, 8));
      at += 3;
    } else {
      text += *at == '\\' ? *++at : *at;
    }
  }
  return text;
}

}  // namespace

std::string read_file(const std::string& path) {
  std::string text;
  if (std::FILE* const file = std::fopen(path.c_str(), "rb")) {
    char piece[1 << 16];
    while (std::feof(file) == 0 && std::ferror(file) == 0) {
      text.append(piece, std::fread(piece, 1, sizeof piece, file));
    }
    std::fclose(file);
  }
  return text;
}

source::source(std::string text) : text_(std::move(text)), files_{{"<input>", false}} {
  int line = 1;
  int file = 0;
  bool starts_line = true;
  for (char* at = text_.data(); *at != '\0';) {
    char* end = at + 1;
    if (*at == '\n') {
      ++line;
      starts_line = true;
    } else if (*at == '#' && starts_line) {
      end = at + std::strcspn(at, "\n");
      read_directive(at, end, line, file);
    } else if (*at != ' ' && *at != '\t' && *at != '\r' && *at != '\f') {
      end = end_of_token(at);
      tokens_.push_back({at, static_cast<int>(end - at), line, file, count_++});
      starts_line = false;
      for (const char* inside = at; end[-1] == '"' && inside != end; ++inside) {
        line += *inside == '\n' ? 1 : 0;
      }
    }
    at = end;
  }
  pair_brackets();
}

void source::read_directive(char* start, char* end, int& line, int& file) {
  if (start[1] == ' ' && is_digit(start[2])) {
    char* quote = nullptr;
    line = static_cast<int>(std::strtol(start + 2, &quote, 10)) - 1;
    char* const flags = end_of_quoted(++quote);
    std::string name = unquoted(quote, flags);
    // g++ also flags the pieces of a user's line that a system macro wrote.
    if (name != files_.back().name) {
      files_.push_back({std::move(name), std::memchr(flags, '3', end - flags) != nullptr});
    }
    file = static_cast<int>(files_.size()) - 1;
    return;
  }
  // Loop hints must stand directly before a loop, and the optimiser's settings are ours to choose.
  for (const char* hint :
       {"#pragma unroll", "#pragma nounroll", "#pragma clang loop", "#pragma GCC unroll",
        "#pragma GCC ivdep", "#pragma GCC optimize", "#pragma nv_"}) {
    if (std::strncmp(start, hint, std::strlen(hint)) == 0) {
      std::memset(start, ' ', end - start);
    }
  }
}

void source::pair_brackets() {
  std::vector<int> open;
  for (int at = 0; at < count_; ++at) {
    const char letter = *tokens_[at].start;
    if (letter == '(' || letter == '[' || letter == '{') {
      open.push_back(at);
    } else if (letter == ')' || letter == ']' || letter == '}') {
      const char opener = "([{"[std::string_view(")]}").find(letter)];
      if (open.empty() || *tokens_[open.back()].start != opener) {
        refuse(at, "brackets that pair up", "correct the syntax");
      }
      tokens_[at].partner = open.back();
      tokens_[open.back()].partner = at;
      open.pop_back();
    }
  }
  if (!open.empty()) {
    refuse(open.back(), "a bracket that is closed", "correct the syntax");
  }
}

std::string_view source::operator[](int at) const {
  return at >= 0 && at < count_ ? std::string_view(tokens_[at].start, tokens_[at].length) : "";
}

bool source::is(int at, const char* text) const {
  if (at < 0 || at >= count_) {
    return false;
  }
  const token& found = tokens_[at];
  return *found.start == *text && std::strncmp(found.start, text, found.length) == 0 &&
         text[found.length] == '\0';
}

bool source::is_any(int at, std::initializer_list<const char*> texts) const {
  bool found = false;
  for (const char* text : texts) {
    found = found || is(at, text);
  }
  return found;
}

bool source::is_word(int at) const {
  return at >= 0 && at < count_ && is_word_letter(*tokens_[at].start) &&
         !is_digit(*tokens_[at].start);
}

bool source::is_name(int at) const {
  return is_word(at) && !is_any(at, {"return", "else", "do", "if", "for", "while", "switch", "case",
                                     "constexpr", "throw", "and", "or", "not", "__extension__"});
}

bool source::is_attribute(int at, std::initializer_list<const char*> names) const {
  if (!is_any(at, names)) {
    return false;
  }
  while (is(at - 1, ",")) {
    at = is(at - 2, ")") ? partner(at - 2) - 1 : at - 2;
  }
  return is(at - 1, "::") ? is(at - 2, "gnu") : is(at - 1, "(") && is(at - 3, "__attribute__");
}

int source::next(int at) const { return (partner(at) > at ? partner(at) : at) + 1; }

int source::find(range within, const char* text) const {
  int at = within.first;
  while (at < within.last && !is(at, text)) {
    at = next(at);
  }
  return at < within.last ? at : within.last;
}

int source::before_template_arguments(int at) const {
  if (!is(at, ">")) {
    return at;
  }
  int depth = 0;
  for (int back = at; back >= 0 && !is(back, ";") && partner(back) <= back;
       back = partner(back) - 1) {
    if (is(back, "<") && is(back - 1, "<")) {  // A shift, as in kernel<1 << 5>.
      --back;
      continue;
    }
    depth += int{is(back, ">")} - int{is(back, "<")};
    if (depth == 0) {
      return back - 1;
    }
  }
  return at;
}

int source::postfix_start(int at) const {
  // A `)` ends an operand unless it ends the head of an if, a loop or a cast to void.
  const auto ends_operand = [this](int end) {
    return is_name(end) || is(end, "]") || is_name(before_template_arguments(end)) ||
           (is(end, ")") && !is(end - 1, "void") &&
            !is_any(partner(end) - 1, {"if", "for", "while", "constexpr"}));
  };
  for (;;) {
    at = before_template_arguments(at);
    if (is_any(at, {")", "]", "}"})) {
      at = partner(at);
      if (!ends_operand(at - 1)) {
        return at;
      }
      --at;
      continue;
    }
    const int joint = is(at - 1, "template") ? at - 2 : at - 1;
    if (!is_any(joint, {".", "->", "::"})) {
      return at;
    }
    if (is(joint, "::") && (is(joint - 1, ")") || !ends_operand(joint - 1))) {
      return joint;
    }
    at = joint - 1;
  }
}

void source::replace(int at, const std::string& text) {
  edits_[at].replacement = text;
  edits_[at].replaced = true;
}

std::string source::cut(range tokens) {
  std::string text;
  for (int at = tokens.first; at < tokens.last; ++at) {
    const bool touches = tokens_[at].start + tokens_[at].length == (*this)[at + 1].data();
    text.append((*this)[at]).append(touches ? "" : " ");
    replace(at, "");
  }
  return text;
}

std::string source::edited() const {
  std::string result;
  const char* copied = text_.data();
  for (const auto& [at, change] : edits_) {
    result.append(copied, tokens_[at].start - copied).append(change.before);
    result.append(change.replaced ? change.replacement : (*this)[at]).append(change.after);
    copied = tokens_[at].start + tokens_[at].length;
  }
  return result.append(copied);
}

void source::refuse(int at, const std::string& expected, const std::string& remedy) const {
  at = at < count_ ? at : count_ - 1;
  throw refusal{file(at).name + ':' + std::to_string(line(at)) +
                ": error: warpsafe: the simulator cannot translate this\n  expected: " + expected +
                "\n  found:    '" + std::string((*this)[at]) + "'\n  remedy:   " + remedy};
}

}  // namespace warp::sim::rewrite
