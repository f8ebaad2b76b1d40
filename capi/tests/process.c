// The library as a guest in someone's process: forks, signals and floating-point settings.
#define _GNU_SOURCE
#include "check.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

// Large enough that the CPU back end uses its threads.
enum { N = 200, LENGTH = 1 << 20, SECONDS_UNTIL_HUNG = 40 };

static fk_context *cpu;

static int solves_a_ring(const fk_context *context) {
    static float dist[N][N];
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) dist[i][j] = j == (i + 1) % N ? 1 : INFINITY;
    }
    return fk_floyd_warshall_f32(context, N, dist[0], 0, NULL, &error) == FK_OK && dist[1][0] == N - 1;
}

static void in_a_child(void (*test)(void)) {
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        alarm(SECONDS_UNTIL_HUNG);
        test();
        exit(failures != 0);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void before_first_use(void) { CHECK(solves_a_ring(NULL)); }

static void after_first_use(void) {
    CHECK(solves_a_ring(cpu));
    fk_context_destroy(cpu);
    // CUDA does not survive a fork.
    CHECK(solves_a_ring(NULL) || (error.status == FK_UNAVAILABLE && strstr(error.message, "fork")));
    CHECK(fk_cuda_synchronize(NULL, NULL, &error) == FK_UNAVAILABLE);
}

// With one thread the caller's own does the work; with more, threads start inside the call.
static void floating_point_settings(size_t threads) {
    static double a[LENGTH], b[LENGTH];
    const int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    for (int i = 0; i < LENGTH; i += 4) {
        a[i] = b[i] = DBL_MAX;
        a[i + 1] = INFINITY, b[i + 1] = -INFINITY;
        a[i + 2] = 1, b[i + 2] = DBL_MIN;
    }
    fk_context *context = NULL;
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(traps);
    fesetround(FE_UPWARD);
    const int enabled = fegetexcept();
    OK(fk_context_create(FK_BACKEND_CPU, 0, threads, &context, &error));
    OK(fk_add_f64(context, LENGTH, a, b, a, &error));
    CHECK(fegetexcept() == enabled && fegetround() == FE_UPWARD && fetestexcept(FE_ALL_EXCEPT) == 0);
    fesetenv(FE_DFL_ENV);

    int right = 0;
    for (int i = 0; i < LENGTH; i += 4) right += isinf(a[i]) && isnan(a[i + 1]) && a[i + 2] == 1;
    CHECK(right == LENGTH / 4);
    fk_context_destroy(context);
}

static void on_signal(int number) { (void)number; }

typedef struct {
    void (*handler[NSIG])(int);
    int blocked[NSIG];
} Signals;

static void read_signals(Signals *signals) {
    sigset_t mask;
    memset(signals, 0, sizeof *signals);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0) signals->handler[number] = action.sa_handler;
        signals->blocked[number] = sigismember(&mask, number);
    }
}

int main(void) {
    in_a_child(before_first_use);

    Signals before, after;
    signal(SIGINT, on_signal);
    signal(SIGUSR1, on_signal);
    read_signals(&before);
    floating_point_settings(1);
    floating_point_settings(3);
    OK(fk_context_create(FK_BACKEND_CPU, 0, 3, &cpu, &error));
    CHECK(solves_a_ring(cpu) && solves_a_ring(NULL));
    have_gpu();
    read_signals(&after);
    CHECK(memcmp(&before, &after, sizeof before) == 0);

    in_a_child(after_first_use);
    CHECK(solves_a_ring(cpu) && solves_a_ring(NULL));
    return failures != 0;
}
