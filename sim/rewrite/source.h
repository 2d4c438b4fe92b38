// A preprocessed file as tokens, and edits to it that move no line.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warp::sim::rewrite {

/// Tokens [first, last).
struct range {
  int first;
  int last;
};

struct source_file {
  std::string name;
  bool is_system;
};

/// What the rewriter throws instead of guessing.
struct refusal {
  std::string message;
};

inline bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

/// Empty if the file cannot be read.
std::string read_file(const std::string& path);

class source {
 public:
  /// `<` and `>` are always tokens of their own, because they may be brackets.
  explicit source(std::string text);
  source(const source&) = delete;
  source& operator=(const source&) = delete;

  [[nodiscard]] int size() const { return count_; }

  /// Empty outside the file.
  std::string_view operator[](int at) const;
  [[nodiscard]] bool is(int at, const char* text) const;
  [[nodiscard]] bool is_any(int at, std::initializer_list<const char*> texts) const;
  /// An identifier or a keyword.
  [[nodiscard]] bool is_word(int at) const;
  /// A word that can end an operand or name a function.
  [[nodiscard]] bool is_name(int at) const;
  /// A word in the list of an `__attribute__((...))`, or after `gnu::`.
  [[nodiscard]] bool is_attribute(int at, std::initializer_list<const char*> names) const;
  [[nodiscard]] int line(int at) const { return tokens_[at].line; }
  [[nodiscard]] const source_file& file(int at) const { return files_[tokens_[at].file]; }
  [[nodiscard]] const std::vector<source_file>& files() const { return files_; }

  /// The other end of a (), [] or {} pair.
  [[nodiscard]] int partner(int at) const { return tokens_[at].partner; }
  /// The token after `at`, or after the pair that it opens.
  [[nodiscard]] int next(int at) const;
  /// The first `text` in `within` outside nested pairs, or `within.last`.
  [[nodiscard]] int find(range within, const char* text) const;
  /// The token before the template arguments that end at `at`; `at` itself if none do.
  [[nodiscard]] int before_template_arguments(int at) const;
  /// The start of a postfix expression such as `a.b[i]->f<T>` that ends at `at`.
  [[nodiscard]] int postfix_start(int at) const;

  // Repeated insertions at one place come out in the order in which they were made.
  void insert_before(int at, const std::string& text) { edits_[at].before += text; }
  void insert_after(int at, const std::string& text) { edits_[at].after += text; }
  void replace(int at, const std::string& text);
  /// Erases the tokens, and gives them back on one line.
  std::string cut(range tokens);
  [[nodiscard]] std::string edited() const;

  [[noreturn]] void refuse(int at, const std::string& expected, const std::string& remedy) const;

 private:
  struct token {
    const char* start;
    int length;
    int line;
    int file;
    int partner;
  };
  struct edit {
    std::string before;
    std::string after;
    std::string replacement;
    bool replaced = false;
  };

  void read_directive(char* start, char* end, int& line, int& file);
  void pair_brackets();

  std::string text_;
  std::vector<token> tokens_;
  int count_ = 0;  ///< tokens_.size(), which in this unoptimised program would be a call a token.
  std::vector<source_file> files_;
  std::map<int, edit> edits_;
};

}  // namespace warp::sim::rewrite
