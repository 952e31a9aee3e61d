/* SPDX-License-Identifier: MIT */
/* Starts the parsing process, reads its pipe, and starts another if it dies. */
#include "cli/read/ctf/parser.h"

#include "cli/read/ctf/guard.h"
#include "cli/read/ctf/merge.h"
#include "cli/read/ctf/send.h"
#include "cli/util/error.h"
#include "cli/util/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The most that Linux gives an ordinary user. It lets either side run on while the other stalls. */
#define PIPE_SIZE (1 << 20)
#define READ_SIZE (256u << 10)

struct parser {
	const GPtrArray *traces;
	struct guard *guard;
	pid_t pid; /* or 0 */
	int fd;
	bool stalled;
	char *data;
	size_t start, end, capacity;
};

static G_NORETURN void run_child(const struct parser *parser, int pipe_fd, pid_t reader)
{
	g_autoptr(GError) error = NULL;
	/* Above the standard streams, even if the command was started without them. */
	int fd = fcntl(pipe_fd, F_DUPFD, STDERR_FILENO + 1);
	int null = open("/dev/null", O_RDWR);
	sigset_t no_signals;

	/* A crash here is handled: it must leave neither a core file nor a backtrace. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
		dup2(null, standard);
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	/* The reader decides what a signal from the terminal means; its end closes the pipe. */
	signal(SIGINT, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&no_signals);
	sigprocmask(SIG_SETMASK, &no_signals, NULL);

	guard_watch(parser->guard, reader);
	send_start(fd, parser->guard->records_received);
	merge_traces(parser->traces, &error);
	send_end(error);
}

static bool start_child(struct parser *parser, GError **error)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0)
		return fail_errno(error, "cannot create a pipe");
	fcntl(ends[0], F_SETPIPE_SZ, PIPE_SIZE);

	pid_t reader = getpid(), pid = fork();

	if (pid == 0) {
		close(ends[0]);
		run_child(parser, ends[1], reader);
	}
	if (pid < 0) {
		set_errno_error(error, "cannot start a process to parse the trace");
		close(ends[0]);
	}
	close(ends[1]);
	parser->pid = MAX(pid, 0);
	parser->fd = ends[0];
	parser->start = parser->end = 0;
	return pid > 0;
}

static void stop_child(struct parser *parser)
{
	if (!parser->pid)
		return;
	/* If SIGCHLD is ignored, a child that has ended is gone, and its pid may be another's. */
	if (waitpid(parser->pid, NULL, WNOHANG) == 0) {
		kill(parser->pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(parser->pid, NULL, 0));
	}
	close(parser->fd);
	parser->pid = 0;
}

struct parser *parser_start(const GPtrArray *traces, GError **error)
{
	struct guard *guard = mmap(NULL, sizeof(*guard), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (guard == MAP_FAILED) {
		set_errno_error(error, "cannot map memory");
		return NULL;
	}

	g_autoptr(Parser) parser = g_new0(struct parser, 1);

	parser->traces = traces;
	parser->guard = guard;
	return start_child(parser, error) ? g_steal_pointer(&parser) : NULL;
}

void parser_stop(struct parser *parser)
{
	if (!parser)
		return;
	stop_child(parser);
	if (parser->guard->scratch[0])
		remove_tree(parser->guard->scratch, NULL);
	munmap(parser->guard, sizeof(*parser->guard));
	g_free(parser->data);
	g_free(parser);
}

/* Reads until SIZE bytes are at hand. False if the child is gone, or stalls, before that. */
static bool fill(struct parser *parser, size_t size)
{
	if (G_LIKELY(parser->end - parser->start >= size))
		return true;
	if (size + READ_SIZE > parser->capacity) {
		parser->capacity = size + READ_SIZE;
		parser->data = g_realloc(parser->data, parser->capacity);
	}
	memmove(parser->data, parser->data + parser->start, parser->end - parser->start);
	parser->end -= parser->start;
	parser->start = 0;
	while (parser->end < size) {
		parser->stalled = !guard_wait(parser->guard, parser->fd);
		if (parser->stalled)
			return false;

		ssize_t count = TEMP_FAILURE_RETRY(read(parser->fd, parser->data + parser->end,
							parser->capacity - parser->end));

		if (count <= 0)
			return false;
		parser->end += count;
	}
	return true;
}

static const struct wire_header *receive(struct parser *parser)
{
	if (!fill(parser, sizeof(struct wire_header)))
		return NULL;

	uint32_t size = ((struct wire_header *) (parser->data + parser->start))->size;

	if (size == 0 || size % sizeof(uint64_t) != 0 || size > WIRE_MAX_RECORD ||
	    !fill(parser, size))
		return NULL;
	parser->start += size;
	return (struct wire_header *) (parser->data + parser->start - size);
}

const struct wire_header *parser_next(struct parser *parser, GError **error)
{
	struct guard *guard = parser->guard;
	const struct wire_header *record;

	while (G_UNLIKELY(!(record = receive(parser)))) {
		stop_child(parser);
		if (parser->stalled || guard->restarts == GUARD_MAX_RESTARTS) {
			g_set_error_literal(
				error, THREADLINE_ERROR, STATUS_FAILED,
				parser->stalled
					? GUARD_STALLED
					: "libbabeltrace2 keeps crashing on it, or runs out of memory");
			return NULL;
		}
		guard->fatal_steps[guard->restarts++] = guard->step;
		if (!start_child(parser, error))
			return NULL;
	}
	guard->records_received++;
	return record;
}
