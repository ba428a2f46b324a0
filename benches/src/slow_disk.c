/* A library for LD_PRELOAD that holds up each write to a file on a disk.
 *
 * While the file FLAG exists, the thread that writes sleeps for SECONDS first. It adds a byte to
 * FLAG each time. Terminals, pipes, sockets and files in memory are left alone. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static void stall(int fd) {
  struct stat file;
  if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode) || file.st_nlink == 0) return;
  int flag = open(FLAG, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (flag < 0) return;
  syscall(SYS_write, flag, ".", 1);
  close(flag);
  for (unsigned left = SECONDS; left > 0;) left = sleep(left);
}

ssize_t write(int fd, const void *bytes, size_t size) {
  stall(fd);
  return syscall(SYS_write, fd, bytes, size);
}

ssize_t writev(int fd, const struct iovec *parts, int count) {
  stall(fd);
  return syscall(SYS_writev, fd, parts, count);
}

ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t offset) {
  stall(fd);
  return syscall(SYS_pwrite64, fd, bytes, size, offset);
}
