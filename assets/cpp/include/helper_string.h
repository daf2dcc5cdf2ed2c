// Stands in for the CUDA samples' header of this name, unless the program has its own.
#pragma once

#if __has_include_next(<helper_string.h>)
#include_next <helper_string.h>
#else
#include <stdlib.h>
#include <string.h>
#include <strings.h>

namespace dagscope {
// What follows `--name=` or `-name` among the arguments, or null. Callers may end `name` with its `=`.
inline const char *option(int count, const char **arguments, const char *name) {
  size_t length = strcspn(name, "=");
  for (int i = count - 1; i > 0; i--) {
    const char *word = arguments[i] + strspn(arguments[i], "-");
    if (strcspn(word, "=") == length && strncasecmp(word, name, length) == 0)
      return word + length + (word[length] == '=');
  }
  return nullptr;
}
} // namespace dagscope

inline bool checkCmdLineFlag(int count, const char **arguments, const char *name) {
  return dagscope::option(count, arguments, name) != nullptr;
}
inline float getCmdLineArgumentFloat(int count, const char **arguments, const char *name) {
  const char *value = dagscope::option(count, arguments, name);
  return value ? strtof(value, nullptr) : 0;
}
inline int getCmdLineArgumentInt(int count, const char **arguments, const char *name) {
  const char *value = dagscope::option(count, arguments, name);
  return value ? static_cast<int>(strtol(value, nullptr, 10)) : 0;
}
inline bool getCmdLineArgumentString(int count, const char **arguments, const char *name, char **value) {
  *value = const_cast<char *>(dagscope::option(count, arguments, name));
  return *value != nullptr;
}
#endif
