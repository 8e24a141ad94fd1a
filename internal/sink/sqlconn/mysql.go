package sqlconn

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

// MySQL is a database on a MySQL or MariaDB server.
type MySQL struct{ config *mysql.Config }

func parseMySQL(text string) (Server, error) {
	refuse := func(fault string) error { return fmt.Errorf("the MySQL URL %s; %s", fault, urlRemedy("mysql")) }
	if hasStrayMark(text, "@/?#") {
		return nil, refuse("has an @, /, ? or # out of place")
	}
	u, err := url.Parse(text)
	if err != nil { // it quotes the URL
		return nil, refuse("cannot be used")
	}
	c := mysql.NewConfig()
	if c.DBName = strings.TrimPrefix(u.Path, "/"); c.DBName == "" || u.User.Username() == "" {
		return nil, refuse("lacks a user or a database")
	}
	c.User = u.User.Username()
	c.Passwd, _ = u.User.Password()
	c.Net, c.Addr = "tcp", net.JoinHostPort(cmp.Or(u.Hostname(), "localhost"), cmp.Or(u.Port(), "3306"))
	c.TLSConfig, c.Timeout = "preferred", connectTimeout
	c.Logger = &mysql.NopLogger{} // the errors that it would print are returned too
	if err := c.Apply(mysql.Charset("utf8mb4", "")); err != nil {
		return nil, err
	}
	for name, values := range u.Query() {
		if !setMySQLParameter(c, name, values[0]) {
			return nil, errors.New("the MySQL URL has a parameter that cannot be used; " +
				"it takes socket=PATH, connect_timeout=SECONDS, and tls=true, false, skip-verify or preferred")
		}
	}
	return MySQL{c}, nil
}

// setMySQLParameter takes only a few. Some of the driver's would let a server read local files.
func setMySQLParameter(c *mysql.Config, name, value string) bool {
	switch name {
	case "socket":
		c.Net, c.Addr = "unix", value
		return value != ""
	case "connect_timeout":
		seconds, err := strconv.ParseUint(value, 10, 16)
		c.Timeout = time.Duration(seconds) * time.Second
		return err == nil && seconds > 0
	case "tls":
		c.TLSConfig = value
		return slices.Contains([]string{"true", "false", "skip-verify", "preferred"}, value)
	}
	return name == "charset" && value == "utf8mb4" // as other programs' URLs have it
}

func (m MySQL) String() string {
	c := m.config
	if c.Net == "unix" {
		return oneLine("mysql://" + c.User + "@/" + c.DBName + "?socket=" + c.Addr)
	}
	return oneLine("mysql://" + c.User + "@" + c.Addr + "/" + c.DBName)
}

// Open connects, and gives each connection some session variables. The pool
// makes a new connection when it finds that the server has dropped the last.
func (m MySQL) Open(ctx context.Context, variables map[string]string) (*sql.DB, error) {
	config := m.config.Clone()
	config.Params = variables
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(1)
	// The driver's own limit leaves out the wait for the server's greeting.
	ctx, cancel := context.WithTimeout(ctx, config.Timeout)
	defer cancel()
	if err := db.PingContext(ctx); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func (m MySQL) query(ctx context.Context, query string, each func(string) bool) error {
	// The server waits for as long as the reader takes over a row.
	db, err := m.Open(ctx, map[string]string{"net_write_timeout": "86400"})
	if err != nil {
		return err
	}
	defer db.Close()
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	if err := checkSelect(ctx, tx, query); err != nil || each == nil {
		return err
	}
	// In brackets the query would lose its ORDER BY.
	rows, err := tx.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	defer hangUp() // hanging up first spares reading the rest
	return eachText(rows, each)
}

func (MySQL) refusal(err error, otherwise string) (string, bool) {
	if errors.Is(err, mysql.ErrPktTooLarge) {
		return "a row is too large to send; " + raisePacket, true
	}
	refusal, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok {
		return "", false
	}
	return refusal.Message + "; " + mysqlRemedy(refusal.Number, otherwise), true
}

const raisePacket = "raise the server's max_allowed_packet, or leave out the long field"

func mysqlRemedy(number uint16, otherwise string) string {
	switch number {
	case 1045, 1698: // access denied
		return "check the user name and the password"
	case 1049: // unknown database
		return "create the database, or correct its name"
	case 1044, 1142, 1143: // no right to a database, a table or a column
		return "check the database's name, and grant the user that right, or connect as another"
	case 1105, 1153: // a value or a packet is too large
		return raisePacket
	case 1040, 1053, 1205, 1213, 1290: // too many connections, shutdown, a lock, a deadlock, read-only
		return "try again when the server is ready"
	}
	return otherwise
}
