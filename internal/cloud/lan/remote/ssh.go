package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/slipway/slipway/internal/cloud/lan"
	"github.com/slipway/slipway/internal/resource"
)

const connectLimit, loginLimit = 8 * time.Second, 30 * time.Second

// ErrHostKey is wrapped by the refusal of a host whose key is not the known one.
var ErrHostKey = errors.New("has another host key")

// errLogin is wrapped when a host has answered and not let Slipway in.
var errLogin = errors.New("refuses the login")

// connection is a login on a host.
type connection struct {
	*ssh.Client
	// hostKey is the one that the host showed, as a line of a .pub file.
	hostKey string
}

func formatKey(key ssh.PublicKey) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
}

// algorithms asks for a known key by its type. With none known, the order is constant, so a host always shows the same.
func algorithms(known string) []string {
	switch kind, _, _ := strings.Cut(known, " "); kind {
	case "":
		return []string{ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256}
	case ssh.KeyAlgoRSA:
		return append([]string{ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256}, algorithms("")...)
	default:
		return append([]string{kind}, algorithms("")...)
	}
}

// login logs in over a stream, which it closes if it fails. known is the host's key, or empty to take any.
func login(ctx context.Context, stream net.Conn, who string, as resource.SSHLogin, known string) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, loginLimit)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	method, release, err := authentication(as)
	if err != nil {
		return nil, errors.Join(err, stream.Close())
	}
	defer release()
	c := &connection{}
	client, channels, requests, err := ssh.NewClientConn(stream, who, &ssh.ClientConfig{
		User: as.User, Auth: []ssh.AuthMethod{method}, HostKeyAlgorithms: algorithms(known),
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
			shown := formatKey(key)
			if known != "" && shown != known {
				return fmt.Errorf("%s %w, so nothing has been sent to it: it shows %s, and the known one is %s", who, ErrHostKey, shown, known)
			} else if known == "" {
				known, c.hostKey = shown, shown // it is asked again at each new key exchange
			}
			return nil
		},
	})
	switch {
	case errors.Is(err, ErrHostKey):
		return nil, errors.Unwrap(err)
	case err != nil && strings.Contains(err.Error(), "unable to authenticate"):
		return nil, fmt.Errorf("%s %w of %s with this key; see slipway:ssh.user and slipway:ssh.privateKey", who, errLogin, as.User)
	case err != nil:
		return nil, fmt.Errorf("%s %w: %w", who, lan.ErrSilent, err)
	}
	c.Client, c.hostKey = ssh.NewClient(client, channels, requests), known
	return c, nil
}

func authentication(as resource.SSHLogin) (method ssh.AuthMethod, release func(), err error) {
	if as.PrivateKey != "" {
		signer, err := ssh.ParsePrivateKey([]byte(as.PrivateKey))
		return ssh.PublicKeys(signer), func() {}, err
	}
	socket, err := net.Dial("unix", os.Getenv("SSH_AUTH_SOCK"))
	if err != nil {
		return nil, nil, fmt.Errorf("there is no key for %s to log in with: set slipway:ssh.privateKey, or run an SSH agent (SSH_AUTH_SOCK: %s)", as.User, err.Error())
	}
	return ssh.PublicKeysCallback(agent.NewClient(socket).Signers), func() { _ = socket.Close() }, nil
}

// dialer is a net.Dialer or a bastion.
type dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

func dial(ctx context.Context, through dialer, address, who string, as resource.SSHLogin, known string) (*connection, error) {
	connecting, cancel := context.WithTimeout(ctx, connectLimit)
	defer cancel()
	stream, err := through.DialContext(connecting, "tcp", address)
	if refusal, ok := errors.AsType[*ssh.OpenChannelError](err); ok && refusal.Reason == ssh.Prohibited {
		return nil, fmt.Errorf("the bastion does not forward to %s; its sshd needs AllowTcpForwarding", who)
	} else if err != nil {
		return nil, fmt.Errorf("%s %w: %w", who, lan.ErrSilent, err)
	}
	return login(ctx, stream, who, as, known)
}

// asRoot returns the command line that runs a script as root. Its first argument is sshd's SSH_CONNECTION.
func (c *connection) asRoot(script string, args ...string) string {
	words := []string{"sh", "-ec", quote("PATH=/usr/sbin:/usr/bin:/sbin:/bin\n" + script), "sh", `"$SSH_CONNECTION"`}
	if c.User() != "root" {
		words = append([]string{"sudo", "-n"}, words...)
	}
	for _, arg := range args {
		words = append(words, quote(arg))
	}
	return strings.Join(words, " ")
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// run runs a script as root and returns what it printed. Its error is what the script said. It ends the connection if ctx ends.
func (c *connection) run(ctx context.Context, input []byte, script string, args ...string) (string, error) {
	defer context.AfterFunc(ctx, func() { _ = c.Close() })()
	session, err := c.NewSession()
	if err != nil {
		return "", err
	}
	defer func() { _ = session.Close() }()
	var complaint bytes.Buffer
	session.Stdin, session.Stderr = bytes.NewReader(input), &complaint
	printed, err := session.Output(c.asRoot(script, args...))
	if err != nil && complaint.Len() > 0 {
		err = fmt.Errorf("%.1000s", bytes.TrimSpace(complaint.Bytes()))
	}
	return string(printed), err
}

// stream starts a script as root and returns its input and output. Closing that ends the connection.
func (c *connection) stream(script string) (net.Conn, error) {
	session, err := c.NewSession()
	if err != nil {
		return nil, err
	}
	near, far := net.Pipe()
	input, err := session.StdinPipe()
	if session.Stdout = far; err == nil {
		err = session.Start(c.asRoot(script))
	}
	if err != nil {
		return nil, err
	}
	go func() {
		_, _ = io.Copy(input, far)
		_ = c.Close()
	}()
	go func() {
		_ = session.Wait() // the caller sees the stream end
		_ = far.Close()
	}()
	return near, nil
}
