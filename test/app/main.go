//go:build linux

// Command app is the one program in the tests' image: a server, and the clients that check on it.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

var client = http.Client{Timeout: 3 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

func main() {
	log.SetFlags(0)
	args := append(os.Args[1:], "", "", "")
	commands := map[string]func() error{
		"serve":    serve,
		"get":      func() error { return get(args[1], os.Stdout) },
		"requests": func() error { return requests(args[1]) },
		"full":     func() error { return fullPacket(args[1]) },
		"dial": func() error {
			_, err := net.DialTimeout("tcp", args[1], 2*time.Second)
			return err
		},
		"resolve": func() error {
			ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
			defer cancel()
			dial := func(context.Context, string, string) (net.Conn, error) { return net.Dial("udp", args[1]) }
			_, err := (&net.Resolver{PreferGo: true, Dial: dial}).LookupIP(ctx, "ip4", args[2])
			return err
		},
		"files": func() error {
			return http.ListenAndServeTLS(args[1], args[2], args[2], http.FileServer(http.Dir(args[3])))
		},
	}
	if err := commands[args[0]](); err != nil {
		log.Fatal(err)
	}
}

// serve answers HTTP with its name and echoes UDP. Like any well-behaved server, it goes on for a
// moment after it is told to stop, while nodes learn of that.
func serve() error {
	name, _ := os.Hostname()
	packets, err := net.ListenPacket("udp", ":8080")
	if err != nil {
		return err
	}
	go func() {
		for buffer := make([]byte, 65536); ; {
			if n, from, err := packets.ReadFrom(buffer); err == nil {
				_, _ = packets.WriteTo(buffer[:n], from)
			}
		}
	}()
	go func() {
		log.Fatal(http.ListenAndServe(":8080", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, name) })))
	}()
	fmt.Println("serving as", name)
	stop, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	<-stop.Done()
	time.Sleep(4 * time.Second)
	return nil
}

func get(url string, out io.Writer) error {
	response, err := client.Get(url)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, response.Status)
	}
	_, err = io.Copy(out, response.Body)
	return err
}

// requests prints a line for each request until its input is closed, or for half an hour.
func requests(url string) error {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	for start := time.Now(); time.Since(start) < 30*time.Minute; time.Sleep(50 * time.Millisecond) {
		if err := get(url, io.Discard); err != nil {
			fmt.Println("failed", time.Now().Format(time.TimeOnly), err)
		} else {
			fmt.Println("ok")
		}
	}
	return nil
}

// fullPacket has an unfragmentable packet of the interface's whole MTU echoed, and prints that MTU.
func fullPacket(address string) error {
	link, err := net.InterfaceByName("eth0")
	if err != nil {
		return err
	}
	dialer := net.Dialer{Control: func(_, _ string, raw syscall.RawConn) error {
		return raw.Control(func(fd uintptr) {
			if err := syscall.SetsockoptInt(int(fd), syscall.IPPROTO_IP, syscall.IP_MTU_DISCOVER, syscall.IP_PMTUDISC_DO); err != nil {
				log.Fatal(err)
			}
		})
	}}
	connection, err := dialer.Dial("udp", address)
	if err != nil {
		return err
	}
	const headers = 28
	payload := []byte(strings.Repeat("x", link.MTU-headers))
	_ = connection.SetDeadline(time.Now().Add(3 * time.Second))
	if _, err := connection.Write(payload); err != nil {
		return err
	}
	n, err := connection.Read(payload)
	fmt.Println(n + headers)
	return err
}
