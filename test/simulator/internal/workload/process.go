package workload

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// Size is a terminal's size in characters.
type Size struct{ Columns, Rows uint16 }

// Chunk is a piece of a process's output.
type Chunk struct {
	Data   []byte
	Stderr bool
}

// Process is a running command.
type Process struct {
	pid      int
	terminal bool
	input    *os.File
	output   chan Chunk
	exitCode int
	exited   chan struct{}

	abandon   sync.Once
	abandoned chan struct{}
}

func start(cmd *exec.Cmd, terminal *Size) (*Process, error) {
	ours, theirs, err := openStreams(terminal != nil)
	if err != nil {
		return nil, err
	}
	defer closeAll(theirs[:]...)
	p := &Process{
		terminal: terminal != nil, input: ours[0],
		output: make(chan Chunk), exited: make(chan struct{}), abandoned: make(chan struct{}),
	}
	if p.terminal {
		p.Resize(*terminal)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs[0], theirs[1], theirs[2]
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: p.terminal}
	if err := cmd.Start(); err != nil {
		closeAll(ours...)
		return nil, err
	}
	p.pid = cmd.Process.Pid
	go p.supervise(cmd, ours[1:])
	return p, nil
}

// openStreams returns both ends of stdin, stdout and stderr. A terminal has no stderr at our end.
func openStreams(terminal bool) (ours []*os.File, theirs [3]*os.File, err error) {
	if terminal {
		master, slave, err := openTerminal()
		return []*os.File{master, master}, [3]*os.File{slave, slave, slave}, err
	}
	ours = make([]*os.File, 3)
	var failures [3]error
	theirs[0], ours[0], failures[0] = os.Pipe()
	ours[1], theirs[1], failures[1] = os.Pipe()
	ours[2], theirs[2], failures[2] = os.Pipe()
	if err = errors.Join(failures[:]...); err != nil {
		closeAll(append(ours, theirs[:]...)...)
	}
	return ours, theirs, err
}

// openTerminal makes the master non-blocking, so that a deadline can interrupt a read.
func openTerminal() (master, slave *os.File, err error) {
	blocking, slave, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(fd, true)
	}
	if err != nil {
		closeAll(slave)
		return nil, nil, err
	}
	return os.NewFile(uintptr(fd), blocking.Name()), slave, nil
}

func (p *Process) supervise(cmd *exec.Cmd, outputs []*os.File) {
	var readers sync.WaitGroup
	for i, file := range outputs {
		readers.Go(func() { p.relay(file, i == 1) })
	}
	_ = cmd.Wait()
	p.exitCode = cmd.ProcessState.ExitCode()
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		p.exitCode = 128 + int(status.Signal())
	}
	close(p.exited)
	for _, file := range outputs {
		_ = file.SetReadDeadline(time.Now())
	}
	readers.Wait()
	closeAll(append(outputs, p.input)...)
	close(p.output)
}

func (p *Process) relay(file *os.File, stderr bool) {
	buffer := make([]byte, 16<<10)
	for {
		n, err := file.Read(buffer)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			n = readLeftover(file, buffer)
		}
		if n <= 0 {
			return
		}
		select {
		case p.output <- Chunk{Data: bytes.Clone(buffer[:n]), Stderr: stderr}:
		case <-p.abandoned:
			if !p.terminal {
				closeAll(file)
			}
			return
		}
	}
}

// readLeftover reads after the process has exited. It waits only briefly, as a child may hold the stream open for good.
func readLeftover(file *os.File, buffer []byte) (n int) {
	const waitMilliseconds = 50
	withFD(file, func(fd int) {
		var err error = unix.EINTR
		for errors.Is(err, unix.EINTR) {
			_, err = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, waitMilliseconds)
		}
		n, _ = unix.Read(fd, buffer)
	})
	return n
}

// Input is the process's standard input.
func (p *Process) Input() io.Writer { return p.input }

// CloseInput ends the input, unless that is a terminal.
func (p *Process) CloseInput() {
	if !p.terminal {
		closeAll(p.input)
	}
}

// Output closes when the process has exited and all that it wrote has been taken.
func (p *Process) Output() <-chan Chunk { return p.output }

// ExitCode waits for the process to exit. A signal gives 128 plus its number.
func (p *Process) ExitCode() int {
	<-p.exited
	return p.exitCode
}

// Resize changes the terminal's size, if there is one.
func (p *Process) Resize(size Size) {
	withFD(p.input, func(fd int) {
		_ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: size.Columns, Row: size.Rows})
	})
}

// Abandon leaves the process running with nobody at the other end.
func (p *Process) Abandon() {
	p.abandon.Do(func() { close(p.abandoned) })
	p.CloseInput()
}

// Kill ends the process and its group.
func (p *Process) Kill() {
	if !p.hasExited() {
		_ = syscall.Kill(-p.pid, syscall.SIGKILL)
	}
	p.Abandon()
}

func (p *Process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func withFD(file *os.File, use func(fd int)) {
	if conn, err := file.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { use(int(fd)) })
	}
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
