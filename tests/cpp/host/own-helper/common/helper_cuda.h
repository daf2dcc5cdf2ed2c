#define WHOSE "its own"
