// Included before a program that has thread_local variables, or whose threads share atomics. Clang makes both plain
// variables unless some function of the file may use atomic instructions.
#pragma once

__attribute__((used, target("atomics"))) static void dagscope_keep_atomics(void) {}
